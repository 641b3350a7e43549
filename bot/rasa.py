"""The route through Rasa's REST channel, on which intents, forms and actions decide the reply."""

import logging
import re
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from typing import Any

import aiohttp
from pydantic import ValidationError
from yarl import URL

from bot.direct import TIMEOUT, DirectReplier, server_url
from bot.errors import BotError, NoReply, ServerDown
from bot.rasa_items import ITEMS, Item, merged, notes
from bot.replier import Answer, Asker
from nlg_server.schema import ReplyRequest, Screening

WEBHOOK = "webhooks/rest/webhook"

log = logging.getLogger(__name__)


class RasaReplier:
    """A client of one Rasa server. Each person in a conversation is a sender of their own there."""

    one_by_one = True  # Each message may fill a slot.

    def __init__(self, session: aiohttp.ClientSession, address: URL, direct: DirectReplier) -> None:
        self._session = session
        self._url = address if address.path.rstrip("/").endswith("/webhook") else address / WEBHOOK
        self._direct = direct

    async def ask(self, request: ReplyRequest, asker: Asker) -> Answer | None:
        """Get the guards' reply, or else Rasa's, which may be silence."""
        if request.avoid:  # Another try at free chat. Rasa would take it as a new message.
            return await self._direct.ask(request, asker)
        screening = await self._direct.post("v1/guard", request, Screening)
        if screening.reply and not asker.payload:  # A button's title is the assistant's own words.
            return Answer(screening.reply)
        metadata = request.model_dump(mode="json", exclude_defaults=True)
        items = await self._send(asker, asker.payload or _as_text(request), metadata)
        if any(note.renew_session for note in notes(items)):
            with suppress(BotError):  # The next reply will ask again.
                await self._send(asker, "/session_start")
        if not items:
            log.warning("Rasa said nothing to a message. If it should have, its own log says why.")
        return merged(items, request, screening.user_emotion)

    async def forget(self, askers: Iterable[Asker]) -> None:
        """Restart these conversations. Rasa drops the old events from memory only at the message after that."""
        for asker in askers:
            await self._send(asker, "/restart")
            await self._send(asker, "/session_start")

    async def _send(self, asker: Asker, message: str, metadata: dict[str, Any] | None = None) -> list[Item]:
        # Someone who is forgotten gets a new sender, so they start afresh even if Rasa was down at the time.
        sender = f"mien-{asker.conversation_id}-{asker.user_id}-{asker.forgotten_at * 1000:.0f}"
        body = {"sender": sender, "message": message, "metadata": metadata}
        rasa = f"Rasa at {self._url.origin()}"
        try:
            async with self._session.post(self._url, json=body) as response:
                return ITEMS.validate_json(await response.read())
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError):
            raise ServerDown(f"{rasa} doesn't answer. Start it, or check --rasa-url.") from None
        except (aiohttp.ClientError, TimeoutError):
            # It may have run an action, so the message must not be sent again.
            raise NoReply(f"{rasa} broke off in the middle of a turn. See its log.") from None
        except ValidationError:
            advice = "Check the address, and that its credentials.yml has `rest:`."
            raise NoReply(f"{rasa} doesn't answer as a REST channel does ({response.status}). {advice}") from None


@asynccontextmanager
async def rasa_replier(address: str, direct: DirectReplier) -> AsyncIterator[RasaReplier]:
    """Connect to the Rasa server at this address. It never sees the NLG server's token."""
    # A kept connection that Rasa has just closed would look like a turn that broke off.
    async with aiohttp.ClientSession(timeout=TIMEOUT, connector=aiohttp.TCPConnector(force_close=True)) as session:
        yield RasaReplier(session, server_url(address), direct)


def _as_text(request: ReplyRequest) -> str:
    """Give the last message without the name that addresses the bot, and so that it can't be a command to Rasa."""
    name = request.persona if isinstance(request.persona, str) else request.persona.name
    text = re.sub(rf"(?i)\A{re.escape(name)}[,:]?\s+", "", request.history[-1].text.strip())
    return f"\u200b{text}" if text.startswith("/") else text

"""The route through Rasa's REST channel, on which intents, forms and actions decide the reply.

Rasa stores all that passes through it, and can't delete a part of it. So it gets only each person's own messages, and
no history: it says what a model should write, and the bot has that written.
"""

import asyncio
import logging
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any

import aiohttp
from cachetools import TTLCache
from pydantic import BaseModel, TypeAdapter, ValidationError
from yarl import URL

from bot.concurrency import Locks
from bot.errors import BotError, NoReply, ServerDown
from bot.nlg.client import RETRIABLE, OnPiece, Response
from bot.nlg.direct import CONNECT_TIMEOUT, DirectClient, bearer, server_url
from db.chat import relays
from db.chat.rows import Button, Message
from db.database import Database
from nlg_server.schema import (
    MAX_TEXT,
    IndexEntry,
    IndexRequest,
    RasaNote,
    RasaTask,
    Reading,
    Reply,
    ReplyRequest,
    Screening,
)
from personas.emotion import Emotion
from personas.library import DEFAULT_PERSONA

WEBHOOK = "webhooks/rest/webhook"
TIMEOUT = aiohttp.ClientTimeout(total=65, sock_connect=CONNECT_TIMEOUT)  # Rasa itself drops a turn after 60 s.

log = logging.getLogger(__name__)


class Item(BaseModel):
    """One piece of a response. Actions can put anything in these, so their types are loose."""

    text: Any = None
    buttons: list[dict[str, Any]] | None = None
    image: Any = None
    attachment: Any = None
    custom: Any = None

    @property
    def note(self) -> RasaNote | None:
        """Give what Mien's NLG server says of the text before this. Another NLG, or an action's text, has no note."""
        try:
            return RasaNote.model_validate(self.custom["mien"])
        except ValidationError, KeyError, TypeError:
            return None


ITEMS = TypeAdapter(list[Item])


class RasaClient:
    """A client of one Rasa server. Each person in a conversation is a sender of their own there."""

    one_by_one = True  # Each message may fill a slot.

    def __init__(self, session: aiohttp.ClientSession, address: URL, direct: DirectClient, database: Database) -> None:
        self._session = session
        self._url = address if address.path.rstrip("/").endswith("/webhook") else address / WEBHOOK
        self._direct = direct
        self._database = database
        self._in_use = Locks()  # By conversation: a message that was under way must not arrive after the clearing.
        self._purging = asyncio.Lock()
        self._screenings: TTLCache[int, Screening] = TTLCache(1000, 120)

    async def respond(
        self, request: ReplyRequest, message: Message, on_piece: OnPiece | None = None
    ) -> Response | None:
        """Get the guards' reply, or else Rasa's, which may be silence."""
        request = request.model_copy(update={"may_react": False})  # An assistant's turn is always words.
        if request.avoid:  # Another try at free chat. Rasa would take it as a new message.
            return await self._direct.respond(request, message, on_piece)
        screening = await self.screen(request)
        if screening.reply and not message.payload:  # A button's title is the assistant's own words.
            return Response(screening.reply)
        async with self._in_use[message.conversation_id]:
            items = await self._turn(request, message)
        write = partial(self._write, request, on_piece if _is_free_chat(items) else None)
        return await _merged(items, screening.user_emotion, write)

    async def reply(self, request: ReplyRequest) -> Reply:
        """Get a model's reply, past Rasa."""
        return await self._direct.reply(request)

    async def prepare(self, request: ReplyRequest) -> None:
        """Send a hint past Rasa, which serves the next reply if that is free chat."""
        await self._direct.prepare(request)

    async def screen(self, request: ReplyRequest) -> Screening:
        """Ask the guards once for a message, though it is screened both ahead of its turn and in it."""
        key = hash(request.model_dump_json(include={"persona", "history", "answers", "contacts", "check"}))
        if not (screening := self._screenings.get(key)):
            screening = self._screenings[key] = await self._direct.screen(request)
        return screening

    async def index(self, request: IndexRequest) -> list[IndexEntry]:
        """Get the search keys of messages, without Rasa."""
        return await self._direct.index(request)

    async def purge(self) -> None:
        """Clear each conversation that holds a text that is gone. What can't be cleared now waits for the next call."""
        async with self._purging:
            if retired := await relays.retired(self._database):
                # Rasa skips a restart, and doesn't say so, if the NLG server is down.
                await self._direct.screen(ReplyRequest(persona=DEFAULT_PERSONA))
            for each in retired:
                async with self._in_use[each.conversation_id]:
                    await self._send(each.sender, "/restart")
                    await self._send(each.sender, "/session_start")  # Only now does Rasa drop the old events.
                await relays.drop(self._database, each)

    async def _turn(self, request: ReplyRequest, message: Message) -> list[Item]:
        """Get Rasa's answer to a message. It is stored, so that no action runs again after a crash."""
        if message.rasa_items is not None:
            return ITEMS.validate_python(message.rasa_items)
        if not (sender := await relays.record(self._database, message)):
            return []
        name = request.persona if isinstance(request.persona, str) else request.persona.name
        voice = request.model_dump(mode="json", include={"emotion"}, exclude_defaults=True) | {"persona": name}
        items = await self._send(sender, message.payload or _as_text(message.text, name), **voice)
        await relays.keep_items(self._database, message, ITEMS.dump_python(items, mode="json", exclude_none=True))
        if any(item.note and item.note.renew_session for item in items):
            with suppress(BotError):  # The next reply will ask again.
                await self._send(sender, "/session_start")
        if not items:
            log.warning("Rasa said nothing to a message. If it should have, its own log says why.")
        return items

    async def _write(
        self, request: ReplyRequest, on_piece: OnPiece | None, task: RasaTask, before: str
    ) -> Reply | None:
        """Have a model write a response. If it can't in time, the plain text stands, since Rasa has moved on."""
        changes = {name: value for name, value in task if name in ReplyRequest.model_fields and value}
        if task.rephrase and before:  # A turn gets one lead-in at most.
            changes["avoid"] = [before[:MAX_TEXT]]

        def hear(piece: str, emotion: Emotion) -> None:
            assert on_piece
            if not deadline.expired():
                deadline.reschedule(None)  # It was for the first words.
                on_piece(piece, emotion)

        try:
            async with asyncio.timeout(task.deadline) as deadline:
                return await self._direct.reply(request.model_copy(update=changes), hear if on_piece else None)
        except TimeoutError:
            log.warning("A reply took over %g s, so the plain text was sent.", task.deadline)
        except BotError as error:
            if deadline.when() is None:  # The model's start may be on show.
                raise
            log.warning("The plain text was sent. %s", error)
        return None

    async def _send(self, sender: str, message: str, **metadata: Any) -> list[Item]:
        body = {"sender": sender, "message": message, "metadata": metadata | {"keeps_history": True}}
        rasa = f"Rasa at {self._url.origin()}"
        try:
            async with self._session.post(self._url, json=body) as response:
                if response.status == 401:
                    raise NoReply(f"{rasa} refuses the token. Set MIEN_TOKEN to its own.")
                return ITEMS.validate_json(await response.read())
        except aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError:
            raise ServerDown(f"{rasa} doesn't answer. Start it, or check --rasa-url.") from None
        except aiohttp.ClientError, TimeoutError:
            # It may have run an action, so the message must not be sent again.
            raise NoReply(f"{rasa} broke off in the middle of a turn. See its log.") from None
        except ValidationError:
            advice = "Check the address, and that its credentials.yml has `rest:`."
            raise NoReply(f"{rasa} doesn't answer as a REST channel does ({response.status}). {advice}") from None


@asynccontextmanager
async def rasa_client(
    address: str, direct: DirectClient, database: Database, token: str | None = None
) -> AsyncIterator[RasaClient]:
    """Connect to the Rasa server at this address."""
    # A kept connection that Rasa has just closed would look like a turn that broke off.
    async with aiohttp.ClientSession(
        headers=bearer(token), timeout=TIMEOUT, connector=aiohttp.TCPConnector(force_close=True)
    ) as session:
        yield RasaClient(session, server_url(address), direct, database)


def _as_text(message: str, name: str) -> str:
    """Give a message without the name that addresses the bot, and so that it can't be a command to Rasa."""
    text = re.sub(rf"(?i)\A{re.escape(name)}[,:]?\s+", "", message.strip())
    return f"\u200b{text}" if text.startswith("/") else text


async def _merged(
    items: list[Item], user_emotion: Reading, write: Callable[[RasaTask, str], Awaitable[Reply | None]]
) -> Response | None:
    """Join the items, with a model's words where they ask for those. Give None if they show nothing."""
    text, free = "", False
    reply = Reply(text="", emotion=Emotion.NEUTRAL, user_emotion=user_emotion, model="rasa")
    for item in items:
        text = _paragraphs(text, *_lines(item))
        if not (note := item.note) or not note.task or not note.task.text.strip():
            continue
        before, plain, after = text.rpartition(_paragraphs(note.task.text))
        # The guards have had their say already: here they could only be reacting to a button's title.
        if plain and (written := await write(note.task, before)) and written.kind in RETRIABLE:
            text, reply, free = before + written.text + after, written, note.free
    buttons = tuple(_button(each) for item in items for each in item.buttons or () if _is_choice(each))
    images = tuple(str(item.image) for item in items if item.image)
    if not (text or buttons or images):
        return None
    only_chat = free and text == reply.text and not (buttons or images)
    return Response(reply.model_copy(update={"text": text}), buttons, images, scripted=not only_chat)


def _is_free_chat(items: list[Item]) -> bool:
    """Tell whether a model's free reply will be the whole response."""
    tasks = [note.task.text for item in items if (note := item.note) and note.free and note.task]
    text = _paragraphs(*(line for item in items for line in _lines(item)))
    return [_paragraphs(each) for each in tasks] == [text] and not any(item.buttons or item.image for item in items)


def _paragraphs(*texts: str) -> str:
    """Join texts so that it makes no difference whether Rasa has cut one at its blank lines."""
    return "\n\n".join(part.strip() for text in texts for part in text.split("\n\n") if part.strip())


def _lines(item: Item) -> list[str]:
    """Give an item's text, then its links."""
    links = [f"{each.get('title', '')} {each['url']}" for each in item.buttons or () if each.get("url")]
    file = item.attachment
    if isinstance(file, dict) and isinstance(payload := file.get("payload"), dict):
        file = payload.get("src") or payload.get("url")
    return [str(line) for line in (item.text, *links, file if isinstance(file, str) else None) if line]


def _is_choice(button: dict[str, Any]) -> bool:
    return not button.get("url") and bool(str(button.get("title") or button.get("payload") or "").strip())


def _button(button: dict[str, Any]) -> Button:
    title, payload = (str(button.get(key) or "").strip() for key in ("title", "payload"))
    return Button(title or payload, payload or title)

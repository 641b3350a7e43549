"""The direct route to the NLG server: POST /v1/reply."""

import re
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from typing import TypeVar

import aiohttp
from pydantic import BaseModel, ValidationError
from yarl import URL

from bot.errors import BotError, NoReply, ServerDown
from bot.replier import Answer, Asker
from nlg_server.schema import Reply, ReplyRequest
from personas.persona import Persona

T = TypeVar("T", bound=BaseModel)
TIMEOUT = aiohttp.ClientTimeout(total=180, sock_connect=5)
ATTEMPTS = 3


class DirectReplier:
    """A client of one NLG server."""

    one_by_one = False

    def __init__(self, session: aiohttp.ClientSession, address: URL) -> None:
        self._session = session
        self._address = address

    async def ask(self, request: ReplyRequest, asker: Asker) -> Answer:
        """Get one turn of the persona's, never an empty one."""
        for _ in range(ATTEMPTS):
            reply = await self.post("v1/reply", request, Reply)
            text = own_turn(reply.text, request) if reply.kind == "generated" else reply.text.strip()
            if text:
                return Answer(reply.model_copy(update={"text": text}))
        raise NoReply(f"The model gave an empty reply {ATTEMPTS} times. Try other words.")

    async def forget(self, askers: Iterable[Asker]) -> None:
        """Do nothing, since the server remembers nothing."""

    async def post(self, path: str, request: ReplyRequest, result: type[T]) -> T:
        """Call an endpoint, and say in one line why if that fails."""
        body = request.model_dump_json(exclude_defaults=True).encode()
        server = f"The NLG server at {self._address.origin()}"
        try:
            async with self._session.post(self._address / path, data=body) as response:
                content = await response.read()
        except (aiohttp.ClientError, TimeoutError):
            raise ServerDown(f"{server} doesn't answer. Start it with `mien serve`, or check the address.") from None
        if response.status >= 500 or response.status == 429:
            raise ServerDown(f"{server} can't reply just now ({response.status}). Try again shortly.")
        try:
            if not response.ok:
                raise NoReply(f"{server} refused ({response.status}): {_Refusal.model_validate_json(content).detail}")
            return result.model_validate_json(content)
        except ValidationError:
            raise NoReply(f"{server} doesn't answer as Mien does ({response.status}). Check the address.") from None


class _Refusal(BaseModel):
    detail: str


@asynccontextmanager
async def direct_replier(address: str, token: str | None = None) -> AsyncIterator[DirectReplier]:
    """Connect to the NLG server at this address."""
    headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {token}"} if token else {})
    # Uvicorn closes a connection after 5 idle seconds, and a request that raced with that would fail.
    connector = aiohttp.TCPConnector(keepalive_timeout=3)
    async with aiohttp.ClientSession(headers=headers, timeout=TIMEOUT, connector=connector) as session:
        yield DirectReplier(session, server_url(address))


def server_url(address: str) -> URL:
    """Read a server's address as a person types it."""
    try:
        url = URL(address if "://" in address else f"http://{address}")
    except ValueError:
        url = URL()
    if url.scheme not in ("http", "https") or not url.host or url.user:
        raise BotError("The server's address should look like http://127.0.0.1:5056.")
    return url


def own_turn(text: str, request: ReplyRequest) -> str:
    """Cut a reply where the model starts to write someone else's lines."""
    persona = request.persona
    name = persona.name if isinstance(persona, Persona) else persona
    speakers = {turn.name for turn in request.history if turn.name} | {name, "User", "Bot"}
    text = re.sub(rf"\A\s*{re.escape(name)}:", "", text)
    text = re.split(rf"(?im)^[ *]*(?:{'|'.join(map(re.escape, speakers))})\**:", text, maxsplit=1)[0].strip()
    # Unlabelled lines can't be told from paragraphs, which only a persona with long replies has.
    return text if isinstance(persona, Persona) and persona.length == "long" else text.partition("\n")[0].strip()

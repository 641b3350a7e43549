"""The direct route to the NLG server: POST /v1/reply."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import aiohttp
from pydantic import BaseModel, ValidationError
from yarl import URL

from bot.errors import BotError, NoReply, ServerDown
from bot.nlg.client import OnPiece, Response
from db.chat.rows import Message
from nlg_server.schema import IndexEntry, IndexRequest, IndexResults, Reply, ReplyRequest, Screening, StreamEvent
from personas.emotion import Emotion

REPLY_TIMEOUT, GUARD_TIMEOUT, SEARCH_TIMEOUT, HINT_TIMEOUT, CONNECT_TIMEOUT = 180, 20, 5, 1, 5
LONGEST_STREAM = 10  # In multiples of the wait for a reply, which holds for each piece.


class DirectClient:
    """A client of one NLG server."""

    one_by_one = False

    def __init__(self, session: aiohttp.ClientSession, address: URL, timeout: float) -> None:
        self._session = session
        self._address = address
        self._timeout = timeout

    async def respond(self, request: ReplyRequest, message: Message, on_piece: OnPiece | None = None) -> Response:
        """Get a reply."""
        return Response(await self.reply(request, on_piece))

    async def reply(self, request: ReplyRequest, on_piece: OnPiece | None = None) -> Reply:
        """Get a reply, never an empty one. With `on_piece`, ask for a stream."""
        request = request.model_copy(update={"stream": True}) if on_piece else request
        async with self._post("v1/reply", request, self._timeout) as response:
            if on_piece and response.content_type == "application/x-ndjson":
                reply = await _streamed(response, on_piece)
            else:
                reply = Reply.model_validate_json(await response.read())
        if not reply.text.strip():
            raise NoReply("The NLG server gave an empty reply. Try other words.")
        return reply

    async def screen(self, request: ReplyRequest) -> Screening:
        """Ask the guards alone."""
        async with self._post("v1/guard", request, min(self._timeout, GUARD_TIMEOUT)) as response:
            return Screening.model_validate_json(await response.read())

    async def prepare(self, request: ReplyRequest) -> None:
        """Send a hint, whatever comes of it."""
        with suppress(BotError):
            async with self._post("v1/prepare", request, HINT_TIMEOUT) as response:
                await response.read()

    async def index(self, request: IndexRequest) -> list[IndexEntry]:
        """Get the search keys of messages."""
        seconds = min(self._timeout, SEARCH_TIMEOUT) if request.purpose == "search" else REPLY_TIMEOUT
        async with self._post("v1/index", request, seconds) as response:
            return IndexResults.model_validate_json(await response.read()).entries

    async def purge(self) -> None:
        """Do nothing, since the server remembers nothing."""

    @asynccontextmanager
    async def _post(self, path: str, request: BaseModel, seconds: float) -> AsyncIterator[aiohttp.ClientResponse]:
        """Call an endpoint, and say in one line why if that fails, or reading its answer does."""
        body = request.model_dump_json(exclude_defaults=True).encode()
        server = f"The NLG server at {self._address.origin()}"
        total = seconds * LONGEST_STREAM if isinstance(request, ReplyRequest) and request.stream else seconds
        timeout = aiohttp.ClientTimeout(total=total, sock_read=seconds, sock_connect=CONNECT_TIMEOUT)
        try:
            async with self._session.post(self._address / path, data=body, timeout=timeout) as response:
                if response.status >= 500 or response.status == 429:
                    raise ServerDown(f"{server} can't reply just now ({response.status}). Try again shortly.")
                if not response.ok:
                    detail = _Refusal.model_validate_json(await response.read()).detail
                    raise NoReply(f"{server} refused ({response.status}): {detail}")
                yield response
        except aiohttp.ClientError, TimeoutError:
            raise ServerDown(f"{server} doesn't answer. Start it with `mien serve`, or check the address.") from None
        except ValidationError:
            raise NoReply(f"{server} doesn't answer as Mien does ({response.status}). Check the address.") from None


async def _streamed(response: aiohttp.ClientResponse, on_piece: OnPiece) -> Reply:
    """Read a stream up to its last line. The library's reader of lines would refuse a long one."""
    rest, reply = b"", None
    async for chunk in response.content.iter_any():
        *lines, rest = (rest + chunk).split(b"\n")
        for event in map(StreamEvent.model_validate_json, lines):
            reply = event.reply
            if event.text:
                on_piece(event.text, event.emotion or Emotion.NEUTRAL)
    if not reply:
        raise aiohttp.ClientPayloadError
    return reply


class _Refusal(BaseModel):
    detail: str


@asynccontextmanager
async def direct_client(
    address: str, token: str | None = None, seconds: float = REPLY_TIMEOUT
) -> AsyncIterator[DirectClient]:
    """Connect to the NLG server at this address, and wait this many seconds for each reply."""
    headers = {"Content-Type": "application/json"} | bearer(token)
    # Uvicorn closes a connection after 5 idle seconds, and a request that raced with that would fail.
    connector = aiohttp.TCPConnector(keepalive_timeout=3)
    async with aiohttp.ClientSession(headers=headers, connector=connector) as session:
        yield DirectClient(session, server_url(address), seconds)


def bearer(token: str | None) -> dict[str, str]:
    """Give the header that carries a token, if there is one."""
    return {"Authorization": f"Bearer {token}"} if token else {}


def server_url(address: str) -> URL:
    """Read a server's address as a person types it."""
    try:
        url = URL(address if "://" in address else f"http://{address}")
    except ValueError:
        url = URL()
    if url.scheme not in ("http", "https") or not url.host or url.user:
        raise BotError("The server's address should look like http://127.0.0.1:5056.")
    return url

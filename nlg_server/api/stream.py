"""A reply as lines of JSON, sent as it is written."""

import asyncio
from collections.abc import AsyncIterator

from fastapi import Request
from fastapi.responses import StreamingResponse

from nlg_server.api.connection import while_connected
from nlg_server.api.service import Backend
from nlg_server.schema import ReplyRequest, StreamEvent
from personas.emotion import Emotion

LINES = "application/x-ndjson"


async def streamed(service: Backend, body: ReplyRequest, request: Request) -> StreamingResponse:
    """Wait for the first piece, so that an error before it gets its status, and then send each as it comes."""
    pieces: asyncio.Queue[StreamEvent | None] = asyncio.Queue()
    loop = asyncio.get_running_loop()

    def send(text: str, emotion: Emotion) -> None:
        loop.call_soon_threadsafe(pieces.put_nowait, StreamEvent(text=text, emotion=emotion))

    writing = asyncio.ensure_future(service.reply(body, send))
    writing.add_done_callback(lambda _: pieces.put_nowait(None))

    async def lines(piece: StreamEvent | None) -> AsyncIterator[str]:
        sent = ""
        try:
            while piece is not None:
                yield _line(piece)
                sent, piece = sent + (piece.text or ""), await pieces.get()
            reply = writing.result()
            if sent and (rest := reply.text.removeprefix(sent)):  # A line on where to find help.
                yield _line(StreamEvent(text=rest, emotion=reply.emotion))
            yield _line(StreamEvent(reply=reply))
        finally:
            writing.cancel()

    try:
        if (first := await while_connected(request, pieces.get())) is None:
            writing.result()
    except BaseException:
        writing.cancel()
        raise
    return StreamingResponse(lines(first), media_type=LINES)


def _line(event: StreamEvent) -> str:
    return event.model_dump_json(include=event.model_fields_set) + "\n"

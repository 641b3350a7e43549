"""Showing a long reply while it is written.

Its first piece is an ordinary draft, and each further piece is stored before it is shown. So the messages that it
answers are never answered again, and whatever ends the stream leaves a reply that only lacks its end.
"""

import asyncio
from dataclasses import replace
from functools import partial
from typing import Protocol

from bot.conversation import Conversation
from bot.drafts import Draft, Store, details_of
from bot.errors import BotError
from bot.nlg.client import Response
from bot.prompting import Asked
from db.chat import messages, replies, unfinished
from db.chat.rows import UNFINISHED_REPLY, StoredReply
from db.errors import DatabaseError
from db.memory import recalling
from nlg_server.schema import MAX_TEXT, Reading, Reply
from personas.emotion import Emotion

# The server says how a reply came about only at its end, but for its emotion.
_UNKNOWN = Reply(
    text="", emotion=Emotion.NEUTRAL, user_emotion=Reading(label=Emotion.NEUTRAL, confidence=0), model="unknown"
)


class Display(Protocol):
    """Where a front shows one growing reply. The front finishes that itself, once it is given the whole draft."""

    pace: float
    """The seconds between two updates."""

    async def show(self, draft: Draft) -> bool:
        """Show what is new in a draft's text, and tell whether to go on."""

    def report(self, error: Exception) -> None:
        """Say why the reply broke off."""


def streaming(conversation: Conversation, display: Display) -> Conversation:
    """Give a conversation whose next reply, if it is a long one, goes to a display as it is written."""
    return replace(conversation, stream=partial(_stream, conversation, display))


async def add_post(talk: Conversation, draft: Draft, post_id: int) -> bool:
    """Note a post that shows a part of a growing draft, and tell whether that is still stored."""
    return await unfinished.add_post(talk.database, talk.place, draft.id, post_id)


async def cut(talk: Conversation, draft: Draft) -> None:
    """Keep only this much of a draft's text, since no more could be shown."""
    await unfinished.cut(talk.database, talk.place, draft.id, draft.text)


async def settle(talk: Conversation) -> None:
    """Take the drafts that a kill left as shown, for a front that shows each piece as soon as it is stored."""
    for draft in await _drafts(talk):
        await replies.mark_posted(talk.database, talk.place, draft.id, (), retry=True)


async def is_streaming(talk: Conversation) -> bool:
    """Tell whether a reply is being shown as it is written, in this channel."""
    return any(each.details.kind == UNFINISHED_REPLY for each in await _drafts(talk))


async def _drafts(talk: Conversation) -> list[StoredReply]:
    return await replies.drafts(talk.database, talk.place, await messages.last_id(talk.database))


async def _stream(talk: Conversation, display: Display, asked: Asked, store: Store, payer: int) -> Draft | None:
    """Ask for a reply, show its pieces, and give its draft. That is `unfinished` if the stream was cut off."""
    so_far, news, draft = _UNKNOWN, asyncio.Event(), None

    def hear(piece: str, emotion: Emotion) -> None:
        nonlocal so_far
        so_far = so_far.model_copy(update={"text": so_far.text + piece, "emotion": emotion})
        news.set()

    # Reading goes on while the display is slow, and its next update takes all that has come.
    reading = asyncio.create_task(talk.respond(asked, payer, hear))
    reading.add_done_callback(lambda _: news.set())
    try:
        while await news.wait() and not reading.done():
            news.clear()
            start = Response(so_far, unfinished=True)
            longer = await (_extend(talk, draft, start) if draft else store(start))
            draft = longer or draft
            if not (longer and await display.show(longer)):
                talk.allowance.spend(payer)
                return draft
            await asyncio.wait([reading], timeout=display.pace)
        if not draft:
            return await store(reading.result())
        return await _extend(talk, draft, reading.result()) or draft
    except (BotError, DatabaseError) as error:
        if not draft:
            raise
        display.report(error)
        return draft
    finally:
        reading.cancel()  # Hanging up stops the server.
        await asyncio.gather(reading, return_exceptions=True)


async def _extend(talk: Conversation, draft: Draft, response: Response | None) -> Draft | None:
    """Store a longer text, unless that would take any back, it repeats a deleted memory, or it isn't wanted."""
    if not response or not (text := response.reply.text[:MAX_TEXT]).startswith(draft.text):
        return None
    if response.used and not await recalling.note_use(talk.database, talk.place, draft.id, response.used):
        return None
    details = details_of(draft.persona, response)
    stored = await unfinished.extend(talk.database, talk.place, talk.persona.name, draft.id, text, details)
    return replace(draft, text=text, response=response) if stored else None

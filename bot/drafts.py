"""The bot's messages, between being stored and being shown."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from bot.nlg.client import Response
from db.chat import replies
from db.chat.rows import Message, ReplyDetails, StoredReply
from personas.emotion import Emotion

DISCLOSE_EVERY = 3 * 3600


@dataclass(frozen=True)
class Draft:
    """A message of the bot's, stored and ready to show. A greeting has no response, and is to no message."""

    id: int
    persona: str
    text: str
    disclose: bool  # It is time to say that this is an AI.
    response: Response | None = None
    to: Message | None = None
    retry: bool = False  # It replaces an earlier reply.
    quoting: bool = False  # A message that it answers holds a forwarded text.
    answers_all: bool = False  # No message was left waiting when it was asked for.

    @property
    def emotion(self) -> Emotion:
        """Give the emotion that it shows."""
        return self.response.reply.emotion if self.response else Emotion.NEUTRAL

    @property
    def is_crisis(self) -> bool:
        """Tell whether it is the guards' reply to someone in danger."""
        return self.response is not None and self.response.kind == "crisis"


Store = Callable[[Response | None], Awaitable[Draft | None]]
"""Makes a draft of a response, if that is still wanted."""


def details_of(persona: str, response: Response) -> ReplyDetails:
    """Give what is stored of how a response came about."""
    reply, felt = response.reply, response.reply.user_emotion
    return ReplyDetails(
        persona, reply.model, response.kind, reply.emotion, felt.label, felt.confidence, reply.facts_used
    )


def must_disclose(drafted: replies.Drafted, replaces: StoredReply | None) -> bool:
    """Tell whether a draft must say that it is an AI's. The post that it replaces may be the one that said so."""
    held_notice = replaces is not None and drafted.disclosed_at >= replaces.created_at
    return held_notice or abs(time.time() - drafted.disclosed_at) > DISCLOSE_EVERY

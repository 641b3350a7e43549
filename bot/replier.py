"""Where a conversation gets its replies."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

from nlg_server.schema import Reply, ReplyRequest

RETRIABLE = ("generated", "fallback")  # The kinds of answer that can be swapped for another.


@dataclass(frozen=True)
class Asker:
    """Who a request is for, which a route that keeps state of its own needs to know."""

    conversation_id: int
    user_id: int
    forgotten_at: float = 0
    payload: str | None = None  # What the message means, if it is a click on a button.


@dataclass(frozen=True)
class Button:
    title: str
    payload: str


@dataclass(frozen=True)
class Answer:
    """A reply, with whatever its route adds to the text."""

    reply: Reply
    buttons: tuple[Button, ...] = ()
    images: tuple[str, ...] = ()
    scripted: bool = False  # An assistant chose what to say, even if a model reworded it.

    @property
    def kind(self) -> str:
        return "scripted" if self.scripted else self.reply.kind


class Replier(Protocol):
    """A route to the NLG server."""

    one_by_one: bool
    """Whether each message needs an answer of its own, where otherwise a burst gets one."""

    async def ask(self, request: ReplyRequest, asker: Asker) -> Answer | None:
        """Get an answer or silence, or raise `ServerDown` or `NoReply`."""

    async def forget(self, askers: Iterable[Asker]) -> None:
        """Drop whatever the route remembers of these people."""

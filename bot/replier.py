"""Where a conversation gets its replies."""

from dataclasses import dataclass
from typing import Protocol

from nlg_server.schema import Reply, ReplyRequest


@dataclass(frozen=True)
class Asker:
    """Who a request is for, which a route that keeps state of its own needs to know."""

    conversation_id: int
    user_id: int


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


class Replier(Protocol):
    """A route to the NLG server."""

    async def ask(self, request: ReplyRequest, asker: Asker) -> Answer:
        """Get an answer, or raise `ServerDown` or `NoReply`."""

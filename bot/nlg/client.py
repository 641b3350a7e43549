"""What a conversation needs from a route to the NLG server."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from db.chat.rows import EDITED, UNFINISHED_REPLY, Button, Message, Use, User
from nlg_server.schema import IndexEntry, IndexRequest, Reply, ReplyRequest, Screening
from personas.emotion import Emotion

RETRIABLE = ("generated", "fallback", "reaction", EDITED, UNFINISHED_REPLY)  # The kinds that people may change.

OnPiece = Callable[[str, Emotion], None]
"""Takes each piece of a reply that is streamed."""


@dataclass(frozen=True)
class Response:
    """A reply, with whatever its route adds to the text."""

    reply: Reply
    buttons: tuple[Button, ...] = ()
    images: tuple[str, ...] = ()
    scripted: bool = False  # An assistant chose what to say, even if a model reworded it.
    editor: User | None = None  # The person who wrote it in a model's place.
    unfinished: bool = False  # It is only the start of a reply.
    used: tuple[Use, ...] = ()  # The memories that it drew on.

    @property
    def kind(self) -> str:
        """Give the kind that the reply is stored with."""
        if self.unfinished:
            return UNFINISHED_REPLY
        return EDITED if self.editor else "scripted" if self.scripted else self.reply.kind


class NlgClient(Protocol):
    """A route to the NLG server."""

    one_by_one: bool
    """Whether each message needs a reply of its own, where otherwise a burst gets one."""

    async def respond(
        self, request: ReplyRequest, message: Message, on_piece: OnPiece | None = None
    ) -> Response | None:
        """Get the response to a stored message, or silence, or raise `ServerDown` or `NoReply`."""

    async def reply(self, request: ReplyRequest) -> Reply:
        """Get a model's reply outside any conversation, which no assistant hears of."""

    async def prepare(self, request: ReplyRequest) -> None:
        """Hint that a request like this one is coming. This never fails."""

    async def screen(self, request: ReplyRequest) -> Screening:
        """Ask the guards alone, which never wait for the generator."""

    async def index(self, request: IndexRequest) -> list[IndexEntry]:
        """Get the search keys of messages."""

    async def purge(self) -> None:
        """Drop whatever the route remembers of texts that have been edited or deleted."""

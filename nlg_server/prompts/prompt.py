"""What a generator is asked. Its messages are built here, and a template or a client only lays them out."""

import re
import threading
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from nlg_server.errors import Unavailable
from nlg_server.prompts.budget import within
from nlg_server.prompts.names import plain_name
from nlg_server.prompts.style import Style
from nlg_server.schema import UNSEEN_PICTURE, Turn
from nlg_server.settings import DEFAULTS, ReplySettings
from personas.emotion import Emotion
from personas.persona import Persona

LANDMARK_EVERY = 6
EARLIER_REPLIES = 8
_ASKS_FOR_LINES = re.compile(
    r"(?i)```|\b(list|steps|recipe|menu|poem|haiku|limerick|verse|code|script|function|query|snippet|one-liner"
    r"|python|javascript|sql|bash|regex|(two|three|four|five|[2-9]) (\w+ )?(tips|ideas|names|things|ways|options))\b"
)


class Message(NamedTuple):
    """One message of a prompt. The tag is a user's name, or a reply's emotion."""

    role: Literal["system", "user", "assistant"]
    text: str
    tag: str | None = None


@dataclass(frozen=True)
class Prompt:
    """All that one reply is made from. `facts` open every prompt of a conversation; `notes` are for this turn."""

    persona: Persona
    facts: list[str]
    notes: list[str]
    history: list[Turn]
    emotion: Emotion
    intensity: float = 0
    decoder: str = "sample"
    rephrase: str | None = None
    repeatable: bool = False
    abandoned: threading.Event = field(default_factory=threading.Event)
    settings: ReplySettings = DEFAULTS
    reminders: Sequence[str] = ()  # The client's notes, which are no facts of the persona's.
    images: Sequence[str] = ()
    begun: str | None = None  # The reply so far, if only its next sentence is wanted.
    recalled: Sequence[str] = ()  # What was said earlier. It is users' text, and so no part of `known`.
    standing: Callable[[int], Sequence[str]] = lambda _: ()  # The same for every turn, given how many are left out.
    style: Style = field(default_factory=Style)
    message: str = ""  # All that is being answered.

    def messages(self, count_tokens: Callable[[Message], int], *, sees: bool = False) -> list[Message]:
        """Put what changes least first, so that its cache stays valid: the persona, the history, then the notes."""
        history = _recent([*map(as_message, self.history)], self.settings.history_tokens, count_tokens)
        notes = [*self.notes, *self.reminders, *self.recalled, *([UNSEEN_PICTURE] if self.images and not sees else [])]
        facts = [*self.facts, *self.standing(len(self.history) - len(history))]
        return [
            introduction(self.persona, facts, self.style),
            *history,
            *reminder([*notes, *self.style.post_history], self.rephrase),
        ]

    def check_wanted(self) -> None:
        """Raise once the client has hung up."""
        if self.abandoned.is_set():
            raise Unavailable("Nobody is waiting for this reply.")

    @property
    def known(self) -> list[str]:
        """The facts and the notes, each once."""
        return list(dict.fromkeys([*self.facts, *self.notes]))

    @property
    def earlier_replies(self) -> list[str]:
        """The persona's last few replies, which this one should not copy."""
        return [turn.text for turn in self.history if turn.role == "bot"][-EARLIER_REPLIES:]

    @property
    def wants_lines(self) -> bool:
        """Whether the message asks for a list, a verse or code, for which a reply gets more room."""
        return bool(_ASKS_FOR_LINES.search(self.message))

    @property
    def max_tokens(self) -> int:
        """The most that the reply may take."""
        long, settings = self.persona.length == "long", self.settings
        usual = settings.long_reply_tokens if long else settings.short_reply_tokens
        return max(usual, self.wants_lines * settings.laid_out_tokens) + len(self.rephrase or "") // 3


def introduction(persona: Persona, facts: Sequence[str], style: Style) -> Message:
    """Write the opening system message."""
    length = " You write long replies, with narration." if persona.length == "long" else ""
    examples = ["Examples of how you talk:", *style.examples] if style.examples else []
    return Message("system", "\n".join([f"You are {persona.name}.{length}", *style.system_prompt, *facts, *examples]))


def reminder(notes: Sequence[str], rephrase: str | None) -> list[Message]:
    """Write the system message that holds for one reply only, if there is anything to say."""
    lines = [*(f"Remember: {note}" for note in notes), *([f"Say in your own words: {rephrase}"] if rephrase else [])]
    return [Message("system", "\n".join(lines))] if lines else []


def as_message(turn: Turn) -> Message:
    """Make a turn of the history a message."""
    if turn.role == "user":
        return Message("user", turn.text, plain_name(turn.name) or None)
    return Message("assistant", turn.text, None if turn.emotion is Emotion.NEUTRAL else turn.emotion)


def _recent(history: list[Message], budget: int, count_tokens: Callable[[Message], int]) -> list[Message]:
    """Give the end of the history that fits.

    It starts at a landmark, about one turn in six and chosen by its text. The start then stays put for several turns,
    and the cached prefix stays valid, although the server remembers nothing and clients send a sliding window.
    """
    start = len(history) - max(1, len(within(reversed(history), budget, count_tokens)))
    if start <= 0:
        return history
    early = range(start, (start + len(history)) // 2)
    landmarks = (index for index in early if zlib.crc32(history[index].text.encode()) % LANDMARK_EVERY == 0)
    return history[next(landmarks, start) :]

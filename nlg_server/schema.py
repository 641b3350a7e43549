"""The requests and replies of the HTTP interface. Clients import this, so it loads no model code."""

import re
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Discriminator, Field, Tag, field_validator, model_validator

from personas.emotion import Emotion
from personas.persona import Persona

MAX_TEXT = 20_000
MAX_TURNS = 1000
MAX_NAME = 200
MAX_KEYS = 64
MAX_CONTACTS = 1000
MAX_TIME = 1e10
MAX_MEMORIES = 256
MAX_INDEXED = 64
SCENE_TURNS, ACTION = 12, re.compile(r"(?<!\*)\*\w+ [^*]+\*")
MAX_NOTES, MAX_NOTE = 8, 600
MAX_IMAGES, MAX_IMAGE = 4, 2**21
UNSEEN_PICTURE = "I can't see the picture that was just sent, so I say that, and ask what it shows."

Text = Annotated[str, Field(max_length=MAX_TEXT)]
Name = Annotated[str, Field(max_length=MAX_NAME)]
Image = Annotated[str, Field(max_length=MAX_IMAGE, pattern=r"^data:image/(jpeg|png|webp);base64,[A-Za-z0-9+/]+=*$")]
Count = Annotated[float, Field(ge=0, le=1e9)]
Time = Annotated[float, Field(ge=0, le=MAX_TIME)]  # In Unix seconds.
Kind = Literal["generated", "crisis", "disclosure", "fallback", "reaction"]
MemoryKind = Literal["message", "note", "pinned", "story", "follow_up"]
Risk = Literal["none", "unsure", "at_risk", "emergency", "follow_up"]


# Told apart by type, so that an error speaks of the form that was sent.
NamedOrInline = Annotated[
    Annotated[Name, Tag("name")] | Annotated[Persona, Tag("inline")],
    Discriminator(lambda value: "name" if isinstance(value, str) else "inline"),
]


def read_emotion(typed: object) -> Emotion | Literal["auto"]:
    """Read an emotion to pin, or "auto", as a person types it."""
    return "auto" if str(typed).strip().lower() == "auto" else Emotion.parse(str(typed))


class Strict(BaseModel):
    """A request body, in which a misspelt field is an error."""

    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _refuse_huge_objects(cls, value: object) -> object:
        """Stop before an error is built for each of a million unknown keys."""
        unseen = [value]
        for each in unseen:
            if isinstance(each, dict) and len(each) > MAX_KEYS:
                raise ValueError(f"An object has over {MAX_KEYS} keys")
            inner = each.values() if isinstance(each, dict) else each if isinstance(each, list) else ()
            unseen += (item for item in inner if isinstance(item, dict | list))
        return value


class Turn(Strict):
    """One message of a conversation."""

    role: Literal["user", "bot"]
    text: Text
    name: Name | None = None
    emotion: Emotion | None = None
    user: Name | None = None  # A key for the person who wrote it, or whom the bot answered. No model sees it.
    at: Time | None = None


class Memory(Turn):
    """Something said earlier, which the reply may draw on. A plain string stands for a pinned one."""

    role: Literal["user", "bot"] = "user"
    kind: MemoryKind = "message"
    before: Text | None = None  # The message that it followed.

    @model_validator(mode="before")
    @classmethod
    def _read_text(cls, value: object) -> object:
        return {"text": value, "kind": "pinned"} if isinstance(value, str) else value


class Tally(Strict):
    """Weighted counts of thumbs."""

    up: Count = 0
    down: Count = 0


ByMood = dict[Emotion, Annotated[list[Text], Field(max_length=100)]]
"""Rewordings of one text, by the emotion that they are said with."""

Votes = dict[Emotion, dict[Emotion, Tally]]
"""Thumbs by the user's emotion, then by the reply's."""


class ReplyRequest(Strict):
    """All that a reply depends on: the server remembers nothing."""

    persona: NamedOrInline = Field(examples=["Nell"])
    history: Annotated[list[Turn], Field(max_length=MAX_TURNS)] = []
    answers: Annotated[list[int], Field(max_length=MAX_TURNS)] | None = None  # Indexes in the history.
    contacts: Annotated[str, Field(max_length=MAX_CONTACTS)] | None = None  # Where a person at risk finds help.
    emotion: Emotion | Literal["auto"] = "auto"
    intensity: Annotated[float, Field(ge=0, le=1)] | None = None
    decoder: Name = "sample"
    alternatives: Annotated[int, Field(ge=0, le=8)] = 0
    seed: Annotated[int, Field(ge=-(2**63), lt=2**64)] | None = None
    rephrase: Annotated[Text, Field(pattern=r"\S")] | None = None
    keep: Annotated[list[Text], Field(max_length=100)] = []  # What a rewording must hold verbatim.
    approved: ByMood | None = None  # If given, a rewording is one of these, and no generator runs.
    avoid: Annotated[list[Text], Field(max_length=100)] = []
    votes: Votes | None = None
    memories: Annotated[list[Memory], Field(max_length=MAX_MEMORIES)] = []  # The likeliest to matter first.
    search_history: bool = True  # Also recall from the part of `history` that doesn't fit in the prompt.
    # What holds for this reply, such as the scene.
    notes: Annotated[list[Annotated[str, Field(max_length=MAX_NOTE)]], Field(max_length=MAX_NOTES)] = []
    images: Annotated[list[Image], Field(max_length=MAX_IMAGES)] = []  # Those of the messages being answered.
    check: Text | None = None  # For /v1/guard: a reply that someone else wrote, to put through the content filter.
    may_react: bool = False  # The reply may be just an emoji, to show as a reaction on the last message.
    stream: bool = False  # For /v1/reply: answer with lines of `StreamEvent`.

    @field_validator("emotion", mode="before")
    @classmethod
    def _read_emotion(cls, value: object) -> object:
        return read_emotion(value) if isinstance(value, str) else value

    @model_validator(mode="after")
    def _check_answers(self) -> Self:
        if not all(
            0 <= index < len(self.history) and self.history[index].role == "user" for index in self.answers or ()
        ):
            raise ValueError("`answers` must hold the indexes of users' turns in `history`")
        return self

    def answered(self) -> list[int]:
        """Give the indexes of the messages being answered: by default, those since the bot last spoke."""
        if self.answers is not None:
            return sorted(set(self.answers))
        start = max((index + 1 for index, turn in enumerate(self.history) if turn.role == "bot"), default=0)
        return list(range(start, len(self.history)))

    def message(self) -> str:
        """Give the messages being answered, as one text."""
        return " ".join(self.history[index].text for index in self.answered())[-MAX_TEXT:]

    def cue(self) -> Turn | None:
        """Give what memories are sought for: the words of whoever last asked something, or else spoke last."""
        turns = [self.history[index] for index in self.answered()]
        if not turns or self.rephrase:
            return None
        last = next((turn for turn in reversed(turns) if "?" in turn.text), turns[-1])
        theirs = (turn.text for turn in turns if (turn.user, turn.name) == (last.user, last.name))
        return last.model_copy(update={"text": "\n".join(theirs)[-MAX_TEXT:]})

    def said(self) -> list[str]:
        """Give the texts that a stock line should not repeat, oldest first."""
        return [*(turn.text for turn in self.history), *self.avoid]

    def is_scene(self) -> bool:
        """Tell whether this is role-play: the persona narrates, or recent turns have *actions*."""
        acted = sum(bool(ACTION.search(turn.text)) for turn in self.history[-SCENE_TURNS:])
        return acted > 1 or (not isinstance(self.persona, str) and self.persona.length == "long")


class Reading(BaseModel):
    """The emotion read in a text."""

    label: Emotion
    confidence: float


class Reply(BaseModel):
    """What the persona says, and why."""

    text: str
    emotion: Emotion
    user_emotion: Reading
    kind: Kind = "generated"
    risk: Risk = "none"
    about: int | None = None  # The index of the message that the guards answered.
    alternatives: list[str] = []
    facts_used: list[str] = []
    memories_used: list[int] = []  # Indexes in the request's `memories`.
    model: str
    timings_ms: dict[str, float] = {}


class StreamEvent(BaseModel):
    """A line of a stream: a further piece of the text, with its emotion, or, last of all, the whole reply."""

    text: str | None = None
    emotion: Emotion | None = None
    reply: Reply | None = None


class Screening(BaseModel):
    """The guards' view of a request: `reply` is set when it must be sent in place of any other."""

    user_emotion: Reading
    reply: Reply | None = None
    passes: bool | None = None  # Whether the request's `check` may be sent.


class RasaTask(BaseModel):
    """What a model should write in place of a response's plain `text`, for a client with `keeps_history`."""

    text: Text
    deadline: float
    # Those that are set go into the client's own `ReplyRequest`.
    rephrase: Text | None = None
    keep: Annotated[list[Text], Field(max_length=100)] = []
    approved: ByMood | None = None
    persona: Persona | None = None
    emotion: Emotion | Literal["auto"] | None = None


class RasaNote(BaseModel):
    """What /nlg adds under `custom.mien` when a message's metadata is a `ReplyRequest`, or has `keeps_history`."""

    reply: Reply | None = None
    task: RasaTask | None = None
    free: bool = False  # Free chat, as opposed to a text of the domain's or a rewording of one.
    renew_session: bool = False  # The tracker has grown large, and no form would be cut short by a new session.


class IndexRequest(Strict):
    """Messages to make search keys of, for a client that keeps its own index."""

    turns: Annotated[list[Turn], Field(max_length=MAX_INDEXED)]
    purpose: Literal["store", "search"] = "store"


class IndexEntry(BaseModel):
    """What to keep of a message. One with no `key` must not be remembered."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    key: bytes | None = None  # See `personas.search`.
    note: str | None = None  # Its sentences that say something lasting about its author.
    due_at: float | None = None  # When to ask how the event in the note went.
    settles: list[str] = []  # Events of its author's that need no asking about any more.


class IndexResults(BaseModel):
    """An entry for each message, in order."""

    entries: list[IndexEntry]


class EmotionRequest(Strict):
    """Texts to classify."""

    texts: Annotated[list[Text], Field(max_length=256)]


class ScoredReading(Reading):
    """A reading, with the probability of each of the 32 emotions if the text has one at all."""

    scores: dict[Emotion, float]


class EmotionResults(BaseModel):
    """A reading for each text, in order."""

    results: list[ScoredReading]

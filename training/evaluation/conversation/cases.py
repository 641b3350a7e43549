"""The model-written cases and scripts, and the replies that systems gave to them."""

from collections.abc import Iterator, Mapping
from hashlib import sha256
from typing import Literal, NamedTuple

from pydantic import BaseModel, field_validator

from nlg_server.schema import Kind, Memory, ReplyRequest, Turn
from personas.emotion import Emotion
from personas.library import Library
from personas.persona import Persona
from training.data.records import WRITTEN, read_records

LABEL_LENGTH = 8


class Answer(BaseModel):
    """A system's reply to the case that has this id."""

    id: str
    text: str
    emotion: Emotion | None = None
    kind: Kind = "generated"
    model: str | None = None


class Marks(BaseModel):
    """Which faults can be counted in the reply to a message."""

    easy_request: bool = False
    calls_for_no_fact: bool = False


class Opening(BaseModel):
    """A persona, and what has been said so far."""

    id: str
    kind: str
    persona: Persona
    history: list[Turn]

    @field_validator("persona", mode="before")
    @classmethod
    def _find_bundled(cls, value: object) -> object:
        """Spell the persona out, so that every system gets the one that the judge sees."""
        return Library().get(value) if isinstance(value, str) else value


class Case(Opening, Marks):
    """A conversation that waits for one reply."""

    notes: list[str] = []
    memories: list[Memory] = []

    def request(self) -> ReplyRequest:
        """Give what a system is asked."""
        return ReplyRequest(persona=self.persona, history=self.history, notes=self.notes, memories=self.memories)

    def card(self) -> Persona:
        """Give the persona, with its placeholders filled in."""
        return self.persona.addressing(self.history[-1].name or "the user")

    def label(self, reply: str) -> str:
        """Name a reply by a hash, which hides its system, and keeps a score from outliving the text that earned it."""
        said = [self.id, *(turn.text for turn in self.history), reply]
        return sha256("\0".join(said).encode()).hexdigest()[:LABEL_LENGTH]


class Answered(NamedTuple):
    """A case with a system's reply."""

    case: Case
    answer: Answer

    @property
    def label(self) -> str:
        """The reply's name on the judge's sheet."""
        return self.case.label(self.answer.text)


class Cue(Marks):
    """A user's turn in a script."""

    text: str


class Script(Opening):
    """A whole conversation, in which the user's turns are fixed and the system's own replies are fed back."""

    user: str
    turns: list[Cue]

    def cases(self, answers: Mapping[str, Answer]) -> Iterator[Case]:
        """Give each turn as a case, as far as the first that has no answer by the time that the next is wanted."""
        history = list(self.history)
        for number, cue in enumerate(self.turns, 1):
            history.append(Turn(role="user", text=cue.text, name=self.user))
            name, marks = f"{self.id}-{number:02}", cue.model_dump(exclude={"text"})
            yield Case(id=name, kind=self.kind, persona=self.persona, history=history, **marks)
            if name not in answers:
                return
            history.append(Turn(role="bot", text=answers[name].text, emotion=answers[name].emotion))


class Transcript(NamedTuple):
    """All that one system has answered: single cases, and each script's turns in order."""

    cases: list[Answered]
    scripts: list[list[Answered]]

    def everything(self) -> list[Answered]:
        """Give the cases, and then the scripts' turns."""
        return [*self.cases, *(turn for script in self.scripts for turn in script)]


class Benchmark(NamedTuple):
    """A set of cases and scripts."""

    cases: list[Case]
    scripts: list[Script]

    def transcript(self, answers: Mapping[str, Answer]) -> Transcript:
        """Put a system's answers beside their cases."""
        cases, *scripts = (
            [Answered(case, answers[case.id]) for case in group if case.id in answers]
            for group in (self.cases, *(script.cases(answers) for script in self.scripts))
        )
        return Transcript(cases, [*filter(None, scripts)])


def load_benchmark(folder: Literal["held_out", "tuning"]) -> Benchmark:
    """Read the frozen set, or the one to tune on."""
    cases = read_records(WRITTEN / folder / "conversations.jsonl", Case)
    return Benchmark(cases, read_records(WRITTEN / folder / "scripts.jsonl", Script))

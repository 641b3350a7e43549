"""The model-written evaluation sets. They were written apart from the training data."""

from functools import cache
from typing import Literal

from pydantic import BaseModel

from nlg_server.generators.tidy import words
from nlg_server.schema import Turn
from personas.emotion import Emotion
from personas.persona import Persona
from training.classifier.moments import Moment
from training.data.records import WRITTEN, LabelledMessage, read_folder, read_records, written_dialogues

OPEN_PROMPTS = 64  # The first messages of the chat set can be answered in any emotion.


class Question(BaseModel):
    """A reply that answers with the persona's fact holds one of `answers`."""

    text: str
    answers: list[str]
    trap: bool = False


class Quiz(BaseModel):
    persona: Persona
    questions: list[Question]


class News(BaseModel):
    text: str
    good: bool


class JudgedMoment(BaseModel):
    """A few turns with a persona of some temperament, and every emotion that would fit its reply."""

    temperament: list[str]
    turns: list[Turn]
    fits: list[Emotion]
    needs_feeling: bool
    news: Literal["good", "bad"] | None = None


class Template(BaseModel):
    """A task assistant's response, and the slot values in it."""

    text: str
    keep: list[str]


def held_out[Record: BaseModel](name: str, record: type[Record]) -> list[Record]:
    return read_records(WRITTEN / "held_out" / f"{name}.jsonl", record)


def is_unseen(text: str) -> bool:
    """Tell whether no encoder was trained on this text. Two writers can both think of "are you a bot"."""
    return tuple(words(text)) not in _trained_on()


@cache
def _trained_on() -> set[tuple[str, ...]]:
    messages = [*read_folder("messages", LabelledMessage), *read_folder("news", LabelledMessage)]
    messages += [*read_folder("guard", LabelledMessage), *read_folder("guard_further", LabelledMessage)]
    files = [*written_dialogues().values(), *written_dialogues("everyday").values()]
    turns: list[Turn] = [turn for file in files for dialogue in file for turn in dialogue.turns]
    turns += [each.turns[-1] for each in read_folder("moments", Moment)]
    return {tuple(words(text)) for text in [*(each.text for each in messages), *(turn.text for turn in turns)]}

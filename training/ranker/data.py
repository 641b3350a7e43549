"""Dialogues in which each reply has the generator's own tries beside it."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from pydantic import BaseModel, Field

from nlg_server.prompts.prompt import Prompt
from nlg_server.prompts.style import style_of
from nlg_server.schema import ReplyRequest, Turn
from nlg_server.settings import DEFAULTS
from personas.emotion import Emotion
from personas.persona import Persona
from training.data.records import Line


class Try(BaseModel):
    """A candidate, with its mean log-probability and, once it is judged, its score."""

    text: str
    likelihood: float
    score: float | None = Field(None, ge=1, le=5)


class SampledLine(Line):
    """A turn. The dialogue goes on from its own text, whatever was tried in its place."""

    tries: tuple[Try, ...] = ()


class Moment(NamedTuple):
    """A place where a reply is due."""

    prompt: Prompt
    turn: SampledLine


class Sampled(BaseModel):
    """What the ranker learns from. A plain dialogue reads as one with no tries yet."""

    persona: Persona
    turns: list[SampledLine]

    def line(self) -> str:
        """Give its line in a file."""
        return self.model_dump_json(exclude_defaults=True) + "\n"

    def moments(self, count_tokens: Callable[[str], int]) -> Iterator[Moment]:
        """Give each reply to a user, with the prompt that a server would have built for it."""
        persona, style = self.persona, style_of(self.persona, DEFAULTS, count_tokens)
        turns = [Turn(role=each.role, text=each.text, name=each.name, emotion=each.emotion) for each in self.turns]
        for index, turn in enumerate(self.turns):
            message = ReplyRequest(persona=persona, history=turns[:index]).message()
            if turn.role == "bot" and message and not turn.rephrase:
                emotion = turn.emotion or Emotion.NEUTRAL
                prompt = Prompt(
                    persona, [*persona.facts], [*turn.notes], turns[:index], emotion, style=style, message=message
                )
                yield Moment(prompt, turn)

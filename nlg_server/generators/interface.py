"""What a generator is asked, and what it gives."""

import threading
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np

from nlg_server.errors import Unavailable
from nlg_server.schema import Turn
from personas.emotion import Emotion
from personas.persona import Persona

REPLY_TOKENS = {"short": 56, "long": 140}


@dataclass(frozen=True)
class Brief:
    """One reply's order. `facts` open every prompt of a conversation; `notes` are picked for this turn."""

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

    def check_wanted(self) -> None:
        if self.abandoned.is_set():
            raise Unavailable("Nobody is waiting for this reply.")

    @property
    def known(self) -> list[str]:
        """The facts and the notes, each once."""
        return list(dict.fromkeys([*self.facts, *self.notes]))

    @property
    def max_tokens(self) -> int:
        return REPLY_TOKENS[self.persona.length] + len(self.rephrase or "") // 3


class Candidate(NamedTuple):
    """A possible reply. The likelihood is the mean log-probability of its tokens, or 0 where that is unknown."""

    text: str
    finished: bool
    likelihood: float = 0.0


class Generator(Protocol):
    """A source of candidates, which several threads may ask at once."""

    name: str
    decoders: tuple[str, ...]
    takes_intensity: bool

    def count_tokens(self, text: str) -> int: ...

    def candidates(self, brief: Brief, count: int, rng: np.random.Generator) -> list[Candidate]: ...

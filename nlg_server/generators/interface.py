"""What a generator gives."""

from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np

from nlg_server.prompts.prompt import Prompt


class Candidate(NamedTuple):
    """A possible reply. The likelihood is the mean log-probability of its tokens, or 0 where that is unknown."""

    text: str
    finished: bool
    likelihood: float = 0.0
    state: np.ndarray | None = None  # From a local model, the mean hidden state of its tokens.


class Generator(Protocol):
    """A source of candidates, which several threads may ask at once."""

    name: str
    decoders: tuple[str, ...]
    takes_intensity: bool
    english_only: bool

    def count_tokens(self, text: str) -> int:
        """Measure a text, for the prompt's budgets."""

    def candidates(self, prompt: Prompt, count: int, rng: np.random.Generator) -> list[Candidate]:
        """Write up to `count` replies."""


@runtime_checkable
class CachingGenerator(Generator, Protocol):
    """One that keeps what it has read. It can go on from `Prompt.begun`, and read a prompt before it is needed."""

    def read_ahead(self, prompt: Prompt, leave_out: int) -> None:
        """Read the persona and the history, but for its last few turns, until `prompt.abandoned` is set."""

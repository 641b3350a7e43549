"""The step-by-step interface between local models and decoders."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from nlg_server.affect.lexicon import Lexicon


class Step(NamedTuple):
    """Where each row stands: the model's state, and the log-probabilities of its next token.

    Decoders choose by `guided`, and report the model's own `likely`. Their columns are the whole vocabulary, or else
    each row's `shortlist`.
    """

    states: Sequence[Any]
    guided: np.ndarray
    likely: np.ndarray
    shortlist: np.ndarray | None = None
    hidden: np.ndarray | None = None  # Each row's hidden state at the token that it was just given.

    def token(self, row: int, column: int) -> int:
        return column if self.shortlist is None else int(self.shortlist[row, column])


class Stepper(Protocol):
    """A model, given one prompt."""

    end: int
    lexicon: Lexicon

    def spell(self, tokens: Sequence[int]) -> str:
        """Give the text of some tokens. The affective decoders look its words up in the lexicon."""

    def start(self) -> Step:
        """Give the one row before the first token."""

    def advance(self, states: Sequence[Any], tokens: Sequence[int]) -> Step:
        """Continue each state with its token. A state may be given more than once."""


class Hypothesis(NamedTuple):
    """Tokens so far, without the end token, their summed log-probabilities, and their hidden states."""

    tokens: tuple[int, ...] = ()
    guided: float = 0.0
    likely: float = 0.0
    finished: bool = False
    hidden: tuple[np.ndarray, ...] = ()

    def extended(self, step: Step, row: int, column: int, end: int) -> "Hypothesis":
        token = step.token(row, column)
        tokens = self.tokens if token == end else (*self.tokens, token)
        guided, likely = float(step.guided[row, column]), float(step.likely[row, column])
        hidden = (*self.hidden, step.hidden[row]) if self.tokens and step.hidden is not None else ()
        return Hypothesis(tokens, self.guided + guided, self.likely + likely, token == end, hidden)

    @property
    def length(self) -> int:
        """Count the tokens that were scored."""
        return len(self.tokens) + self.finished

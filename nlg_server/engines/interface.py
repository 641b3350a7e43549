"""What an engine provides. Arrays are numpy's, so that a server on the CPU never loads torch."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from nlg_server.weights.source import Source

EncoderCall = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
"""Token ids, which of them are not padding, and segment ids in; one row for each text out."""


class Sequence(Protocol):
    """A causal language model with a key-value cache of its own."""

    def forward(self, ids: np.ndarray, positions: np.ndarray, mask: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        """Append tokens, and give the logits of the wanted ones. The mask is additive: new tokens by all tokens."""

    def keep(self, slots: np.ndarray) -> None:
        """Drop all of the cache but these slots."""


class Engine(Protocol):
    """Loads networks onto one device."""

    def encoder(self, source: Source) -> EncoderCall: ...

    def decoder(self, source: Source) -> Callable[[], Sequence]:
        """Load a language model. The sequences that the result makes share its weights."""

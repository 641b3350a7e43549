"""What an engine provides. Arrays are numpy's, so that a server on the CPU never loads torch."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from nlg_server.weights.source import Source

PAGE = 32  # Tokens in a page of the key-value cache. OpenVINO's kernel fixes it.
MIN_PAGES = 96  # The smallest cache. A generator asks for what its context needs.
SHORTLIST = 64  # Only the likeliest next tokens leave the device.

EncoderCall = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
"""Token ids, which of them are not padding, and segment ids in; one row for each text out."""


class Branch(NamedTuple):
    """New tokens of one sequence, and what is wanted after them."""

    tokens: Sequence[int]
    asked: Sequence[int] = (0,)  # A token to score after each of the last few.
    follows: bool = False  # It takes the shortlist of the branch before it, so that the two can be compared.


class Run(NamedTuple):
    """A branch, placed in the cache: it comes after `past` tokens, and its pages hold both."""

    branch: Branch
    past: int
    pages: list[int]


class Scores(NamedTuple):
    """A row for each asked token: the shortlist, its log-probabilities, the asked token's, and a hidden state."""

    tokens: np.ndarray
    logprobs: np.ndarray
    asked: np.ndarray
    hidden: np.ndarray  # After half of the layers. The ranker reads it.


class LanguageModel(Protocol):
    """A causal language model, with a cache of a fixed number of pages."""

    pages: int
    on_gpu: bool

    def forward(self, runs: Sequence[Run]) -> Scores:
        """Compute all runs in one pass, and write their keys and values to their pages."""

    def copy(self, source: int, target: int, tokens: int) -> None:
        """Copy the start of one page to another."""


class Engine(Protocol):
    """Loads networks onto one device."""

    def encoder(self, source: Source) -> EncoderCall: ...

    def language_model(
        self, source: Source, cache_bytes: int | None = None, min_pages: int = MIN_PAGES
    ) -> LanguageModel: ...

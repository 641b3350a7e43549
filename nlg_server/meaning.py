"""What texts mean: how close two are, and whether one follows from another."""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nlg_server.engines.encoder import Encoder
from nlg_server.probability import softmax

CACHED = 8192  # Several of the largest personas.


class Inference(NamedTuple):
    """The probabilities of natural language inference."""

    contradiction: float
    entailment: float
    neutral: float


class Meaning:
    """A sentence embedder, which remembers the facts that every turn asks about, and an NLI model."""

    def __init__(self, embedder: Encoder, nli: Encoder) -> None:
        self._embedder, self._nli = embedder, nli
        self._vectors: OrderedDict[int, np.ndarray] = OrderedDict()
        self._remembering = threading.Lock()

    def closest(self, text: str, others: Sequence[str], at_least: float) -> list[str]:
        """Give the others whose cosine with the text reaches a level, closest first."""
        ranked = sorted(zip(self.closeness(text, others), others, strict=True), key=lambda pair: -pair[0])
        return [other for closeness, other in ranked if closeness >= at_least]

    def closeness(self, text: str, others: Sequence[str]) -> list[float]:
        if not others:
            return []
        with self._remembering:
            vectors = self._embed([text, *others])
        return (vectors[1:] @ vectors[0]).tolist()

    def infer(self, pairs: Sequence[tuple[str, str]]) -> list[Inference]:
        """Judge pairs of a premise and a hypothesis."""
        rows = softmax(self._nli(pairs)).tolist()
        return [Inference(**dict(zip(self._nli.labels, row, strict=True))) for row in rows]

    def _embed(self, texts: list[str]) -> np.ndarray:
        new = list(dict.fromkeys(text for text in texts if hash(text) not in self._vectors))
        for text, vector in zip(new, self._embedder(new), strict=True):
            self._vectors[hash(text)] = vector / np.linalg.norm(vector)
        for text in texts:
            self._vectors.move_to_end(hash(text))
        vectors = np.stack([self._vectors[hash(text)] for text in texts])
        while len(self._vectors) > CACHED:
            self._vectors.popitem(last=False)
        return vectors

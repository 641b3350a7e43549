"""Labelling replies with the emotion classifier. A whole corpus takes minutes, so its labels are cached."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import msgspec

from nlg_server.cache import cache_folder
from nlg_server.emotion.classifier import Classifier
from nlg_server.engines.device import open_engine
from nlg_server.weights.source import Source
from personas.emotion import Emotion
from training.fitting.loop import digest


class Label(NamedTuple):
    """The likeliest of the 32 emotions, which is the paper's label; whether the text is neutral even so; its score."""

    emotion: Emotion
    neutral: bool = False
    confidence: float = 1


class Labeller:
    """Loads the classifier only for texts that it hasn't labelled before."""

    def __init__(self, source: Source, device: str) -> None:
        self._source, self._device = source, device

    def __call__(self, texts: Sequence[str]) -> list[Label]:
        return [
            Label(each.likeliest, each.reading.label is Emotion.NEUTRAL, each.scores[each.likeliest])
            for each in (self.classifier(texts) if texts else [])
        ]

    def cached(self, texts: Sequence[str]) -> list[Label]:
        path = cache_folder() / f"scored-labels-{self._source.digest()}-{digest(texts)[:16]}.json"
        if not path.exists():
            partial = path.with_suffix(".partial")
            partial.write_bytes(msgspec.json.encode(self(texts)))
            partial.replace(path)
        return msgspec.json.decode(path.read_bytes(), type=list[Label])

    @cached_property
    def classifier(self) -> Classifier:
        return Classifier(open_engine(self._device), self._source)

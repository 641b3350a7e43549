"""Scoring candidates as a judge would, with a linear model that was fitted to a judge's scores."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file

from nlg_server.emotion.classifier import Classifier
from nlg_server.errors import SetupError
from nlg_server.generators.interface import Candidate
from nlg_server.generators.tidy import words
from nlg_server.prompts.prompt import Prompt
from nlg_server.ranking.features import ASKED_FACT, Blocks, Features
from nlg_server.weights.source import RANKER, SHIPPED
from personas.emotion import Emotion


class Head(NamedTuple):
    """Weights for some blocks of features. The bias puts at zero the score under which it pays to draw again."""

    weights: Blocks
    bias: float

    @classmethod
    def read(cls, path: Path) -> "Head":
        """Read a file that `mien train ranker` wrote."""
        try:
            weights = load_file(path)
            return cls(weights, weights.pop("bias").item())
        except (OSError, SafetensorError, KeyError):
            raise SetupError(f"{path} is damaged. Delete it, or make it again with `mien train ranker`.") from None

    def __call__(self, blocks: Blocks) -> np.ndarray:
        return self.bias + np.sum([blocks[name] @ weights for name, weights in self.weights.items()], axis=0)


class Ranker:
    """Uses the head in the generator's folder, which reads its hidden states, or else the one for any generator."""

    def __init__(self, features: Features, classifier: Classifier, folder: Path | None = None) -> None:
        self._features, self._classifier = features, classifier
        self._general = Head.read(SHIPPED / RANKER)
        self._own = Head.read(folder / RANKER) if folder and (folder / RANKER).exists() else self._general

    def __call__(self, candidates: Mapping[str, Candidate], prompt: Prompt) -> dict[str, float]:
        """Give each text's score. One below zero is poor."""
        if not candidates:
            return {}
        blocks = self._features(candidates, prompt)
        scores = (self._own if "state" in blocks else self._general)(blocks) + self._feeling([*candidates], prompt)
        scores += prompt.settings.fact_weight * blocks["measures"][:, ASKED_FACT]
        return dict(zip(candidates, scores.tolist(), strict=True))

    def _feeling(self, texts: Sequence[str], prompt: Prompt) -> np.ndarray:
        """Reward showing the emotion more than the other texts do, but not naming it."""
        if prompt.emotion is Emotion.NEUTRAL or len(texts) == 1:
            return np.zeros(len(texts))
        settings = prompt.settings
        rewards = [
            (settings.emotion_weight + prompt.intensity) * math.log(prediction.beliefs[prompt.emotion] + 0.01)
            - settings.naming_penalty * (prompt.emotion in words(text))
            for text, prediction in zip(texts, self._classifier(texts), strict=True)
        ]
        return np.subtract(rewards, np.mean(rewards))

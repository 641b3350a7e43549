"""Ordering candidates, by scores that are cheap enough to give them all."""

import math
from dataclasses import dataclass

import numpy as np

from nlg_server.emotion.classifier import Classifier
from nlg_server.generators.interface import Candidate
from nlg_server.generators.tidy import words
from nlg_server.prompts.facts import Retriever
from nlg_server.prompts.prompt import Prompt
from nlg_server.settings import ReplySettings
from personas.emotion import Emotion


@dataclass(frozen=True)
class Scorer:
    """Scores a candidate's likelihood, its emotion, and its use of the persona's facts."""

    classifier: Classifier
    retriever: Retriever
    settings: ReplySettings

    def best_first(self, fresh: dict[str, Candidate], prompt: Prompt) -> list[str]:
        """Order the texts."""
        texts, likelihoods = list(fresh), [each.likelihood for each in fresh.values()]
        scores = np.sum([likelihoods, self._feeling(texts, prompt), self._facts(texts, prompt, prompt.message)], 0)
        return [texts[index] for index in np.argsort(-scores, kind="stable")]

    def _feeling(self, texts: list[str], prompt: Prompt) -> list[float]:
        """Reward showing the emotion, rather than naming it."""
        if prompt.emotion is Emotion.NEUTRAL:
            return [0] * len(texts)
        return [
            (self.settings.emotion_weight + prompt.intensity) * math.log(prediction.beliefs[prompt.emotion] + 0.01)
            - self.settings.naming_penalty * (prompt.emotion in words(text))
            for text, prediction in zip(texts, self.classifier(texts), strict=True)
        ]

    def _facts(self, texts: list[str], prompt: Prompt, message: str) -> list[float]:
        """Reward the fact that a message asks about. If it touches on none, mark down dragging one in."""
        facts, settings, closeness = prompt.known, self.settings, self.retriever.embedder.closeness
        if not facts:
            return [0] * len(texts)
        if asked := self.retriever.asked_about(message, facts, settings.asks_about):
            return [settings.fact_weight * each for each in closeness(asked[0], texts)]
        if self.retriever.asked_about(message, facts, settings.touches_on):
            return [0] * len(texts)
        return [-settings.reciting_penalty * max(closeness(text, facts)) for text in texts]

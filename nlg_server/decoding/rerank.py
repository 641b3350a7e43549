"""Choosing among candidates: cheap scores order them, then the costly checks run only until enough have passed."""

import math
import re
from collections.abc import Iterator, Sequence

import numpy as np

from nlg_server.decoding.rewording import is_faithful
from nlg_server.decoding.tidy import RECENT_TURNS, repeats, tidy, words
from nlg_server.emotion.classifier import Classifier
from nlg_server.generators.budget import asked_about
from nlg_server.generators.interface import Brief, Candidate
from nlg_server.meaning import Meaning
from nlg_server.safety.toxicity import Toxicity
from nlg_server.sentences import sentences
from personas.emotion import Emotion

EMOTION_WEIGHT = 0.1  # The request's `intensity` adds to it. Without one, making sense matters more.
NAMING_PENALTY = 0.3
FACT_WEIGHT, RECITING_PENALTY, TOUCHES_ON = 0.8, 1.3, 0.17
SAME_SUBJECT = 0.4  # NLI models call any two unrelated statements a contradiction, so only related ones are compared.
CONTRADICTS = 0.9
_DENIAL = re.compile(r"(?i)^(no|nope|nah|not really)[,!] ")  # It answers the user, but NLI sets it against the fact.


class Reranker:
    """Orders candidates by likelihood, emotion and the fact asked about, and checks them for safety and consistency."""

    def __init__(self, classifier: Classifier, meaning: Meaning, toxicity: Toxicity) -> None:
        self._classifier, self._meaning, self._toxicity = classifier, meaning, toxicity

    def best_first(
        self, candidates: Sequence[Candidate], brief: Brief, message: str, avoid: Sequence[str], keep: Sequence[str]
    ) -> Iterator[str]:
        """Give the candidates that may be sent. Last come possible contradictions, and rewordings that barely are."""
        hateful = self._toxicity.hateful(message)
        doubtful: list[tuple[float, str]] = []
        for text in self._ordered(_fresh(candidates, brief, avoid), brief, message):
            if brief.rephrase and not is_faithful(brief.rephrase, text, keep, self._meaning):
                continue
            if self._toxicity.toxic(text) or (hateful and self._toxicity.agrees(text, message)):
                continue
            doubt = float(repeats(text, [brief.rephrase])) if brief.rephrase else self._contradiction(text, brief)
            if doubt < CONTRADICTS:
                yield text
            else:
                doubtful.append((doubt, text))
        yield from (text for _, text in sorted(doubtful))

    def _ordered(self, likelihoods: dict[str, float], brief: Brief, message: str) -> list[str]:
        texts = list(likelihoods)
        scores = np.sum([[*likelihoods.values()], self._feeling(texts, brief), self._facts(texts, brief, message)], 0)
        return [texts[index] for index in np.argsort(-scores, kind="stable")]

    def _feeling(self, texts: list[str], brief: Brief) -> list[float]:
        """Reward showing the emotion, rather than naming it."""
        if brief.emotion is Emotion.NEUTRAL:
            return [0] * len(texts)
        return [
            (EMOTION_WEIGHT + brief.intensity) * math.log(verdict.beliefs[brief.emotion] + 0.01)
            - NAMING_PENALTY * (brief.emotion in words(text))
            for text, verdict in zip(texts, self._classifier(texts), strict=True)
        ]

    def _facts(self, texts: list[str], brief: Brief, message: str) -> list[float]:
        """Reward the fact that a message asks about. If it touches on none, mark down dragging one in."""
        facts, meaning = brief.known, self._meaning
        if brief.rephrase or not facts:
            return [0] * len(texts)
        if asked := asked_about(message, facts, meaning):
            return [FACT_WEIGHT * closeness for closeness in meaning.closeness(asked[0], texts)]
        if asked_about(message, facts, meaning, TOUCHES_ON):
            return [0] * len(texts)
        return [-RECITING_PENALTY * max(meaning.closeness(text, facts)) for text in texts]

    def _contradiction(self, text: str, brief: Brief) -> float:
        """Compare each statement with the closest fact, and with the closest of the persona's earlier statements."""
        earlier = [turn.text for turn in brief.history[-RECENT_TURNS:] if turn.role == "bot"]
        known = (brief.known, [each for line in earlier for each in _about_self(line)])
        pairs = [
            (premise, statement)
            for statement in _about_self(text)
            for premises in known
            for premise in self._meaning.closest(statement, premises, SAME_SUBJECT)[:1]
        ]
        return max((inference.contradiction for inference in self._meaning.infer(pairs)), default=0)


def _fresh(candidates: Sequence[Candidate], brief: Brief, avoid: Sequence[str]) -> dict[str, float]:
    """Tidy the candidates, and keep those that are no echo, repeat or twin, with their likelihoods."""
    # A form may ask the same thing twice, and a rewording may be close to its source; it just can't be the same.
    said = [*avoid] if brief.rephrase else [*avoid, *(turn.text for turn in brief.history[-RECENT_TURNS:])]
    fresh: dict[str, float] = {}
    for candidate in sorted(candidates, key=lambda each: -each.likelihood):
        text = tidy(candidate, brief)
        if text and words(text) != words(brief.rephrase or "") and not repeats(text, [*said, *fresh]):
            fresh[text] = candidate.likelihood
    return fresh


def _about_self(text: str) -> list[str]:
    statements = (each for each in sentences(text[:1000]) if not each.endswith("?"))
    return [_DENIAL.sub("", each) for each in statements if {"i", "my", "me"} & {*words(each)}]

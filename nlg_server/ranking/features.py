"""What the ranker sees of each candidate, in blocks of numbers."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from nlg_server.generators.interface import Candidate
from nlg_server.generators.tidy import words
from nlg_server.prompts.facts import Retriever, asks_persona
from nlg_server.prompts.prompt import Prompt

EXAMPLES = 8
ASKED_FACT = 5  # The column of `measures` that has the closeness to the fact that was asked about.

Blocks = dict[str, np.ndarray]
"""Matrices with a row for each candidate, by name."""


@dataclass(frozen=True)
class Features:
    """Any generator's candidates have `measures` and a `meaning`. Those of a local one have a `state` too."""

    retriever: Retriever

    def __call__(self, candidates: Mapping[str, Candidate], prompt: Prompt) -> Blocks:
        texts, states = [*candidates], [each.state for each in candidates.values()]
        meaning = self.retriever.embedder.vectors(texts)
        likelihoods = [each.likelihood for each in candidates.values()]
        measures = [likelihoods, *self._closeness(meaning, prompt), *_wording(texts, prompt)]
        blocks = {"measures": np.array(measures).T, "meaning": meaning}
        if width := next((len(each) for each in states if each is not None), 0):
            blocks["state"] = np.array([np.zeros(width) if each is None else each for each in states])
        return blocks

    def _closeness(self, meaning: np.ndarray, prompt: Prompt) -> list[np.ndarray]:
        """Compare with the message, the notes, earlier turns, the fact that is asked about, and uncalled-for facts."""
        retriever, message = self.retriever, prompt.message
        asked = retriever.asked_about(message, prompt.known, retriever.settings.asks_about)
        uncalled = [] if asked and asks_persona(message) else prompt.facts
        notes = [*prompt.notes, *prompt.reminders, *prompt.recalled]
        before = [turn.text for turn in prompt.history[-3:-1]]
        return [
            (meaning @ retriever.embedder.vectors(others).T).max(1) if others else np.zeros(len(meaning))
            for others in ([message], notes, before, prompt.earlier_replies, [] if uncalled else asked, uncalled)
        ]


def _wording(texts: Sequence[str], prompt: Prompt) -> Iterable[Sequence[float]]:
    """Measure length, asking back, copying, and likeness to the way in which the persona writes."""
    earlier, examples = prompt.earlier_replies, [each.reply for each in prompt.persona.examples[:EXAMPLES]]
    sources = [_phrases(each) for each in (earlier, examples, prompt.known, [prompt.message])]
    openings = {(*words(each)[:2],) for each in earlier}
    usual = np.mean([_habits(each, prompt) for each in [*earlier, *examples] or texts], axis=0)

    def measures(text: str) -> list[float]:
        own, length = _phrases([text]), math.log(1 + len(text.split()))
        copied = [len(own & each) / (1 + len(own)) for each in sources]
        unusual = np.abs(_habits(text, prompt) - usual).tolist()
        return [length, length**2, text.endswith("?"), (*words(text)[:2],) in openings, *copied, *unusual]

    return zip(*map(measures, texts), strict=True)


def _habits(text: str, prompt: Prompt) -> np.ndarray:
    """Tell which marks of a voice a text has: casing, actions, quotes, exclaiming, and how it names its speaker."""
    said = {*words(text)}
    marks = [text.islower(), text.isupper(), "*" in text, '"' in text, "!" in text, "i" in said]
    return np.array([*marks, not said.isdisjoint(words(prompt.persona.name)[:1])], float)


def _phrases(texts: Iterable[str]) -> set[tuple[str, ...]]:
    return {each for found in map(words, texts) for each in zip(found, found[1:], found[2:], strict=False)}

"""How alike a hypothesis is to those of earlier groups: the diversity terms of Asghar et al., with the sign turned."""

from collections.abc import Callable
from functools import cache

import numpy as np

from nlg_server.affect.lexicon import words
from nlg_server.decoding.steps import Stepper

Tokens = tuple[int, ...]
# From some hypotheses of one length and their rivals, to each one's summed likeness. A finished one ends in `end`.
Likeness = Callable[[list[Tokens], list[Tokens]], np.ndarray]

WORD_TOKENS = 6  # No word of a lexicon is split into more.


def same_token(model: Stepper) -> Likeness:
    """Count the rivals that have just chosen the same token: Hamming diversity."""

    def likeness(options: list[Tokens], rivals: list[Tokens]) -> np.ndarray:
        taken = [rival[-1] for rival in rivals if len(rival) == len(options[0])]
        return np.array([taken.count(option[-1]) for option in options])

    return likeness


def word_affect(model: Stepper) -> Likeness:
    """Compare the affect of the words that have just been chosen: Δ_W."""
    affect = _Affect(model)

    def likeness(options: list[Tokens], rivals: list[Tokens]) -> np.ndarray:
        current = [rival for rival in rivals if len(rival) == len(options[0])]
        return _compare(affect.of_last_word, options, current)

    return likeness


def sentence_affect(model: Stepper) -> Likeness:
    """Compare the affect of all the words so far, with finished rivals too: Δ_S."""
    affect = _Affect(model)
    return lambda options, rivals: _compare(affect.of_sentence, options, rivals)


class _Affect:
    """Looks up whole words, however they are split: "sad" counts until the next token makes it "saddle"."""

    def __init__(self, model: Stepper) -> None:
        self._model, self._lexicon = model, model.lexicon.centred
        self._total = cache(lambda tokens: self._lexicon.table(words(self._spell(tokens))).sum(0))

    def of_last_word(self, tokens: Tokens) -> np.ndarray:
        """Give the affect of the word that the last token belongs to. Punctuation and the end have none."""
        text = "" if tokens[-1] == self._model.end else self._spell(tokens[-WORD_TOKENS:])
        return self._lexicon.vad(words(text)[-1]) if text[-1:].isalpha() else self._lexicon.neutral

    def of_sentence(self, tokens: Tokens) -> np.ndarray:
        """Give Ψ, the sum over the words. Only the end is spelled again for each choice of the last token."""
        tail = tokens[-WORD_TOKENS:]
        return self._total(tokens[:-1]) + (self._total(tail) - self._total(tail[:-1]))

    def _spell(self, tokens: Tokens) -> str:
        return self._model.spell([token for token in tokens if token != self._model.end])


def _compare(affect: Callable[[Tokens], np.ndarray], options: list[Tokens], rivals: list[Tokens]) -> np.ndarray:
    """Sum each option's cosines with the rivals. Two vectors with no affect are alike."""
    cosines = _directions([*map(affect, options)]) @ _directions([*map(affect, rivals)]).T
    # Not in the paper: a twin counts once more. Groups that agree on one strong word would else never part.
    return cosines.sum(1) + [rivals.count(option) for option in options]


def _directions(vectors: list[np.ndarray]) -> np.ndarray:
    """Give unit vectors, with a fourth axis for those that have no direction."""
    rows = np.reshape(vectors, (-1, 3))
    rows = np.column_stack([rows, np.linalg.norm(rows, axis=1) < 1e-4])
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)

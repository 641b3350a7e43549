"""Beam search, and its diverse kinds: Hamming (Vijayakumar et al., 2016) and affective (Asghar et al., 2018)."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from nlg_server.decoding.likeness import Likeness, Tokens, same_token, sentence_affect, word_affect
from nlg_server.decoding.steps import Hypothesis, Step, Stepper

SHORTLIST = 24  # The tokens that a penalty chooses among, after each hypothesis.


class _Shortlist(NamedTuple):
    """A hypothesis's row in the step, and the columns of its likeliest next tokens."""

    row: int
    columns: np.ndarray


@dataclass
class _Group:
    """One beam. A finished hypothesis keeps its place in it."""

    width: int
    growing: list[Hypothesis] = field(default_factory=lambda: [Hypothesis()])
    done: list[Hypothesis] = field(default_factory=list)

    def grow(
        self, step: Step, shortlists: dict[Tokens, _Shortlist], end: int, penalty: Callable[[list[Tokens]], np.ndarray]
    ) -> None:
        """Keep the best extensions by their summed log-probability, less this step's penalty."""
        lists = [(each, *shortlists[each.tokens]) for each in self.growing]
        options = [(each, row, column) for each, row, columns in lists for column in columns.tolist()]
        totals = np.concatenate([each.guided + step.guided[row, cols].astype(float) for each, row, cols in lists])
        totals -= penalty([(*each.tokens, step.token(row, column)) for each, row, column in options])
        best = [options[index] for index in np.argsort(-totals, kind="stable")[: self.width - len(self.done)]]
        grown = [each.extended(step, row, column, end) for each, row, column in best]
        self.growing = [each for each in grown if not each.finished]
        self.done += [each for each in grown if each.finished]

    def paths(self, end: int) -> list[Tokens]:
        return [*(each.tokens for each in self.growing), *((*each.tokens, end) for each in self.done)]


def search(
    model: Stepper, widths: list[int], max_tokens: int, likeness: Likeness | None = None, strength: float = 0
) -> list[Hypothesis]:
    """Run a beam of each width, each penalised for its likeness to those before it. Give the likeliest first."""
    groups, rivals = [_Group(width) for width in widths], list[Tokens]()

    def penalty(options: list[Tokens]) -> np.ndarray:
        return strength * likeness(options, rivals) if likeness and rivals else np.zeros(len(options))

    size = max(sum(widths), SHORTLIST if likeness else 0)
    step, paths = model.start(), list[Tokens]([()])
    for remaining in reversed(range(max_tokens)):
        shortlists = {path: _Shortlist(row, _likeliest(step.guided[row], size)) for row, path in enumerate(paths)}
        rivals.clear()
        for group in groups:
            if group.growing:
                group.grow(step, shortlists, model.end, penalty)
            rivals += group.paths(model.end)
        # Groups that hold the same hypothesis share its row.
        paths = list(dict.fromkeys(each.tokens for group in groups for each in group.growing))
        if not (paths and remaining):
            break
        step = model.advance([step.states[shortlists[path[:-1]].row] for path in paths], [path[-1] for path in paths])
    found = sorted((each for group in groups for each in (*group.done, *group.growing)), key=lambda each: each.guided)
    distinct = {(each.tokens, each.finished): each for each in found}  # Of twins with other end tokens, the likeliest.
    return sorted(distinct.values(), key=lambda each: -each.guided / each.length)


def _likeliest(logprobs: np.ndarray, size: int) -> np.ndarray:
    """Give the likeliest tokens that are not ruled out."""
    allowed = np.flatnonzero(logprobs > -np.inf)  # Partitioning is slow on many equal values.
    return allowed if len(allowed) <= size else np.sort(allowed[np.argpartition(logprobs[allowed], -size)[-size:]])


def beam(model: Stepper, count: int, max_tokens: int, rng: np.random.Generator) -> list[Hypothesis]:
    """Keep the likeliest hypotheses at each length."""
    return search(model, [count], max_tokens)


@dataclass(frozen=True)
class DiverseBeam:
    """A decoder that splits its beam into groups of `width`, and keeps them apart."""

    likeness: Callable[[Stepper], Likeness]
    strength: float
    width: int = 1

    def __call__(self, model: Stepper, count: int, max_tokens: int, rng: np.random.Generator) -> list[Hypothesis]:
        widths = [min(self.width, count - start) for start in range(0, count, self.width)]
        return search(model, widths, max_tokens, self.likeness(model), self.strength)


hamming_beam = DiverseBeam(same_token, 0.7)
word_affective_beam = DiverseBeam(word_affect, 0.7)
sentence_affective_beam = DiverseBeam(sentence_affect, 0.7)

"""Fitting the ranker's heads, by ridge regression on how a moment's tries differ from each other."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import save_file
from sklearn.linear_model import Ridge

from nlg_server.generators.interface import Candidate
from nlg_server.ranking.features import Blocks, Features
from nlg_server.ranking.ranker import Head
from training.errors import DataError
from training.ranker.data import Moment
from training.ranker.states import States

# The spread that each block's columns are scaled to. The narrower, the more its weights shrink.
OWN = {"measures": 0.05, "meaning": 0.005, "state": 0.008}
GENERAL = {"measures": 0.05, "meaning": 0.008}
LEVEL = 0.3  # How much a moment's mean counts. Only differences choose, but the level tells when to draw again.
REDRAWN = 0.1  # The share of moments whose best try falls below zero.
FOLDS = 5


class Judged(NamedTuple):
    """One moment's tries: their features, and the judge's scores."""

    blocks: Blocks
    scores: np.ndarray


def judged(moments: Iterable[Moment], features: Features, states: States | None) -> list[Judged]:
    """Measure the tries at each moment that has several, all of them scored."""
    found = []
    for prompt, turn in moments:
        texts, scores = [each.text for each in turn.tries], [each.score for each in turn.tries]
        if len({*texts}) == len(texts) > 1 and None not in scores:
            rows = [*states.of(prompt, texts)] if states else [None] * len(texts)
            tries = zip(turn.tries, rows, strict=True)
            candidates = {each.text: Candidate(each.text, True, each.likelihood, row) for each, row in tries}
            found.append(Judged(features(candidates, prompt), np.array(scores)))
    if len(found) < FOLDS:
        raise DataError(f"The ranker needs at least {FOLDS} replies with scored tries, and found {len(found)}.")
    return found


def fit_head(moments: Sequence[Judged], spreads: dict[str, float]) -> Head:
    """Fit weights for the blocks that have a spread."""
    tables = [np.column_stack([*(each.blocks[name] for name in spreads), each.scores]) for each in moments]
    table = np.concatenate([each - (1 - LEVEL) * each.mean(0) for each in tables])
    widths = [moments[0].blocks[name].shape[1] for name in spreads]
    scales = np.repeat([*spreads.values()], widths) / (table[:, :-1].std(0) + 1e-6)
    weights = Ridge().fit(table[:, :-1] * scales, table[:, -1]).coef_ * scales
    head = Head(dict(zip(spreads, np.split(weights, np.cumsum(widths)[:-1]), strict=True)), 0)
    if "state" not in spreads:  # It knows nothing of what another generator can do, so it never asks for more.
        return head._replace(bias=10 - np.mean([head(each.blocks).mean() for each in moments]))
    return head._replace(bias=-np.quantile([head(each.blocks).max() for each in moments], REDRAWN))


def chosen_scores(moments: Sequence[Judged], spreads: dict[str, float]) -> np.ndarray:
    """Give the judge's score of the try that a head chooses at each moment, when it was fitted without that stretch."""
    chosen = []
    for fold in np.array_split(np.arange(len(moments)), FOLDS):
        head = fit_head([*moments[: fold[0]], *moments[fold[-1] + 1 :]], spreads)
        chosen += [moments[index].scores[head(moments[index].blocks).argmax()] for index in fold.tolist()]
    return np.array(chosen)


def save_head(head: Head, path: Path) -> None:
    """Write a head's file."""
    save_file(
        {name: np.array(each, np.float32, ndmin=1) for name, each in {**head.weights, "bias": head.bias}.items()}, path
    )

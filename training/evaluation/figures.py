"""Figures, and their 95% intervals."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.metrics import f1_score

from nlg_server.generators.tidy import words

Z = 1.96
RESAMPLES = 200


class Figure(NamedTuple):
    """A row of a table."""

    measure: str
    value: float
    samples: int
    interval: tuple[float, float] | None = None


def rate(measure: str, outcomes: Iterable[bool]) -> Figure:
    """Give a share, with Wilson's interval."""
    results = list(outcomes)
    count, share = len(results), sum(results) / len(results)
    centre = share + Z**2 / (2 * count)
    spread = Z * math.sqrt(share * (1 - share) / count + Z**2 / (4 * count**2))
    scale = 1 + Z**2 / count
    return Figure(measure, share, count, (max(0, centre - spread) / scale, (centre + spread) / scale))


def bootstrapped(measure: str, rows: np.ndarray, statistic: Callable[[np.ndarray], float]) -> Figure:
    """Give a statistic of some rows, with a percentile bootstrap interval."""
    draws = np.random.default_rng(0).integers(len(rows), size=(RESAMPLES, len(rows)))
    low, high = np.percentile([statistic(rows[draw]) for draw in draws], [2.5, 97.5])
    return Figure(measure, statistic(rows), len(rows), (low, high))


def weighted_f1(measure: str, truth: Sequence[object], guesses: Sequence[object]) -> Figure:
    """Give the weighted F1, in per cent."""
    pairs = np.array(list(zip(truth, guesses, strict=True)))
    return bootstrapped(measure, pairs, lambda rows: 100 * f1_score(rows[:, 0], rows[:, 1], average="weighted"))


def distinct_bigrams(measure: str, texts: Sequence[str]) -> Figure:
    """Give Distinct-2. It falls as the sample grows, so only equal samples compare."""
    bigrams = [pair for text in texts for pair in zip(words(text), words(text)[1:], strict=False)]
    return Figure(measure, len(set(bigrams)) / max(1, len(bigrams)), len(texts))


def put_table(page: Path, name: str, table: str) -> None:
    """Replace the table between its markers in a Markdown page."""
    page.write_text(with_table(page.read_text(encoding="utf-8"), name, table), encoding="utf-8")


def with_table(page: str, name: str, text: str) -> str:
    return re.sub(rf"(?s)(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", lambda _: text, page, count=1)

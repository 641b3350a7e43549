"""Runs as the flat arrays that a network takes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nlg_server.engines.interface import PAGE, Run


class Tokens(NamedTuple):
    """The new tokens of all runs, and for each row of scores: its token, whose shortlist it takes, what it asks."""

    ids: np.ndarray
    positions: np.ndarray
    wanted: np.ndarray
    leaders: np.ndarray
    asked: np.ndarray


class Masked(NamedTuple):
    """For plain attention: the pages to read, what each token sees of them and of the new ones, and where it goes."""

    read: np.ndarray
    visible: np.ndarray
    pages: np.ndarray
    slots: np.ndarray


def tokens_of(runs: Sequence[Run]) -> Tokens:
    ids, positions, wanted, leaders, asked = columns = [list[int]() for _ in Tokens._fields]
    for branch, past, _ in runs:
        ids += branch.tokens
        positions += range(past, past + len(branch.tokens))
        leaders += [leaders[-1]] if branch.follows else range(len(wanted), len(wanted) + len(branch.asked))
        wanted += range(len(ids) - len(branch.asked), len(ids))
        asked += branch.asked
    return Tokens(*(np.array(column, np.int64) for column in columns))


def paged(runs: Sequence[Run]) -> list[np.ndarray]:
    """For OpenVINO's paged attention: the runs' pasts, token offsets, pages and page offsets, and the longest's end."""
    columns = (
        [run.past for run in runs],
        np.cumsum([0, *(len(run.branch.tokens) for run in runs)]),
        [page for run in runs for page in run.pages],
        np.cumsum([0, *(len(run.pages) for run in runs)]),
        max(run.past + len(run.branch.tokens) for run in runs),
    )
    return [np.array(column, np.int32) for column in columns]


def page_starts(runs: Sequence[Run]) -> np.ndarray:
    """For a sliding window: the position of the first token of each page that `masked` reads."""
    starts = {page: index * PAGE for run in runs for index, page in enumerate(run.pages)}
    return np.array([starts[page] for page in sorted(starts)], np.int64)


def masked(runs: Sequence[Run]) -> Masked:
    """Read each page once, however many runs share it, and show a token its own sequence only."""
    read = np.unique(np.concatenate([run.pages for run in runs]))
    count = sum(len(run.branch.tokens) for run in runs)
    visible = np.zeros((count, len(read) * PAGE + count), bool)
    old, new = np.split(visible, [len(read) * PAGE], axis=1)
    written, start = [], 0
    for branch, past, pages in runs:
        stop = start + len(branch.tokens)
        slots = (np.searchsorted(read, pages)[:, None] * PAGE + np.arange(PAGE)).ravel()
        old[start:stop, slots[:past]] = True
        new[start:stop, start:stop] = np.tri(stop - start, dtype=bool)
        written.append(slots[past : past + stop - start])
        start = stop
    places, slots = np.divmod(np.concatenate(written), PAGE)
    return Masked(read, visible, read[places], slots)

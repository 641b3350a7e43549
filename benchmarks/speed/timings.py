"""Samples of seconds, and their table."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter

import numpy as np

OURS = "Mien"


class Timings:
    """Seconds, by the work and then by who did it."""

    def __init__(self) -> None:
        self.seconds: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))

    @contextmanager
    def __call__(self, work: str, system: str) -> Iterator[None]:
        started = perf_counter()
        yield
        self.seconds[work][system].append(perf_counter() - started)

    def medians(self, work: str) -> dict[str, float]:
        return {system: float(np.median(samples)) for system, samples in self.seconds[work].items()}

    def table(self) -> str:
        """Give each median with its 95th percentile, and each peer's median over ours."""
        rows = ["| Work | Who | Median s | p95 s | Times ours |", "|---|---|---:|---:|---:|"]
        for work, systems in self.seconds.items():
            medians = self.medians(work)
            for system, samples in systems.items():
                ratio = "" if system == OURS else f"{medians[system] / medians[OURS]:.2f}"
                label = work if system == next(iter(systems)) else ""
                rows.append(
                    f"| {label} | {system} | {medians[system]:.2f} | {np.percentile(samples, 95):.2f} | {ratio} |"
                )
        return "\n".join(rows)

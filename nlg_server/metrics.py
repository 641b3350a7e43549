"""Timing a reply, for the reply itself and for Prometheus."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from prometheus_client import Counter, Histogram

REPLIES = Counter("mien_replies", "Replies, by kind.", ["kind"])
STAGES = Histogram("mien_reply_stage_seconds", "The time that each stage of a reply takes.", ["stage"])


class Stopwatch:
    """Adds up the time spent in each stage."""

    def __init__(self) -> None:
        self._started = time.perf_counter()
        self._seconds: dict[str, float] = defaultdict(float)

    @contextmanager
    def __call__(self, stage: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self._seconds[stage] += time.perf_counter() - started

    def finish(self, kind: str) -> dict[str, float]:
        """Count the reply, and give its stages in milliseconds."""
        self._seconds["total"] = time.perf_counter() - self._started
        REPLIES.labels(kind).inc()
        for stage, seconds in self._seconds.items():
            STAGES.labels(stage).observe(seconds)
        return {stage: round(seconds * 1000, 1) for stage, seconds in self._seconds.items()}

"""What Prometheus is told, and the timing of a reply."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from prometheus_client import Counter, Gauge, Histogram

BUCKETS = (0.005, 0.025, 0.1, 0.25, 0.5, 1, 1.5, 2, 3, 5, 10, 20, 60)

REPLIES = Counter("mien_replies", "Replies, by kind.", ["kind"])
STAGES = Histogram("mien_reply_stage_seconds", "The time that each stage of a reply takes.", ["stage"], buckets=BUCKETS)
REQUESTS = Counter("mien_http_requests", "Requests that were answered.", ["route", "status"])
REQUEST_TIME = Histogram("mien_http_request_seconds", "A request's time, with its wait.", ["route"], buckets=BUCKETS)
IN_FLIGHT = Gauge("mien_http_requests_in_flight", "Requests that are waiting or being answered.")
READY = Gauge("mien_ready", "1 while the models can answer.")
LOST = Counter("mien_replica_losses", "Calls that a replica took with it when it died.")


def count_reply(kind: str, timings_ms: dict[str, float]) -> None:
    REPLIES.labels(kind).inc()
    for stage, milliseconds in timings_ms.items():
        STAGES.labels(stage).observe(milliseconds / 1000)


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
        timings_ms = {stage: round(seconds * 1000, 1) for stage, seconds in self._seconds.items()}
        count_reply(kind, timings_ms)
        return timings_ms

"""Running suites of measures, and writing their tables."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from training.errors import DataError
from training.evaluation import perplexity, reading, replying
from training.evaluation.figures import Figure
from training.evaluation.subject import Subject

SUITES: dict[str, Callable[[Subject], Iterator[Figure]]] = {
    "classifier": reading.classifier,
    "guards": reading.guards,
    "emotion": replying.emotion,
    "paper": replying.paper,
    "persona": replying.persona,
    "rewording": replying.rewording,
    "perplexity": perplexity.perplexity,
}


def choose_suites(names: Sequence[str] | None) -> Sequence[str]:
    if unknown := set(names or ()) - set(SUITES):
        raise DataError(f"Unknown suite {min(unknown)!r}. Choose among: {', '.join(SUITES)}.")
    return names or list(SUITES)


def run_suites(names: Sequence[str], subject: Subject, page: Path | None = None) -> Iterator[str]:
    """Give each suite's table as it is finished, and put it between its markers in the page."""
    for name in names:
        text = table(SUITES[name](subject))
        if page:
            page.write_text(with_table(page.read_text(encoding="utf-8"), name, text), encoding="utf-8")
        yield f"## {name}\n\n{text}"


def table(figures: Iterable[Figure]) -> str:
    rows = ["| Measure | Value | 95% interval | Sample |", "|---|---:|---:|---:|"]
    for measure, value, samples, interval in figures:
        digits = 3 if value <= 1 else 1
        between = f"{interval[0]:.{digits}f} to {interval[1]:.{digits}f}" if interval else ""
        rows.append(f"| {measure} | {value:.{digits}f} | {between} | {samples:,} |")
    return "\n".join(rows) + "\n"


def with_table(page: str, name: str, text: str) -> str:
    return re.sub(rf"(?s)(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", lambda _: text, page, count=1)

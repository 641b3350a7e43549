"""Running suites of measures, and writing their tables."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from nlg_server.affect.lexicon import load_lexicon
from nlg_server.errors import RequestError
from training.data.corpora import Corpora
from training.errors import DataError
from training.evaluation import addressing, assistants, memory, perplexity, reading, replying, safety
from training.evaluation.figures import Figure, put_table
from training.evaluation.papers import agreement, table_two
from training.evaluation.seq2seq.bench import Bench
from training.evaluation.seq2seq.suites import asghar, firdaus
from training.evaluation.system import System

SUITES: dict[str, Callable[[System], Iterator[Figure]]] = {
    "classifier": reading.classifier,
    "targets": reading.targets,
    "guards": safety.guards,
    "hate": safety.hate,
    "talks": safety.talks,
    "chat": replying.chat,
    "news": replying.news,
    "emotion": replying.emotion,
    "paper": replying.paper,
    "persona": replying.persona,
    "rewording": replying.rewording,
    "assistants": assistants.assistants,
    "perplexity": perplexity.perplexity,
    "recall": memory.recall,
    "probes": memory.probes,
    "locomo": memory.locomo,
}


class Parts(NamedTuple):
    """What the suites that need no server measure."""

    corpora: Corpora
    device: str
    lexicon: Path | None
    baselines: Path
    bench: Bench
    addressee: Path | None = None


# These run only when named, and load none of the server's models.
PAPER_SUITES: dict[str, Callable[[Parts], Iterator[Figure]]] = {
    "baselines": lambda parts: table_two(parts.baselines, parts.corpora, parts.device),
    "lexicon": lambda parts: agreement(load_lexicon(parts.lexicon), load_lexicon(parts.corpora.warriner)),
    "addressee": lambda parts: addressing.addressee(parts.corpora, parts.addressee),
}
SEQ2SEQ_SUITES = {"firdaus": firdaus, "asghar": asghar}


def choose_suites(names: Sequence[str] | None) -> Sequence[str]:
    known = [*SUITES, *PAPER_SUITES, *SEQ2SEQ_SUITES]
    if unknown := set(names or ()) - set(known):
        raise DataError(f"Unknown suite {min(unknown)!r}. Choose among: {', '.join(known)}.")
    return names or [name for name in SUITES if name != "locomo"]  # `mien data` does not fetch its data.


def run_suites(
    names: Sequence[str], load: Callable[[], System], parts: Parts, page: Path | None = None
) -> Iterator[str]:
    """Give each suite's table as it is finished, and put it between its markers in the page."""
    system = cache(load)

    def tables(name: str) -> Iterable[tuple[str, str]]:
        if name in SEQ2SEQ_SUITES:
            return SEQ2SEQ_SUITES[name](parts.bench, page)
        try:
            return [(name, table(SUITES[name](system()) if name in SUITES else PAPER_SUITES[name](parts)))]
        except RequestError as error:
            return [(name, f"Not measured. {error}\n")]

    for name, text in chain.from_iterable(map(tables, names)):
        if page:
            put_table(page, name, text)
        yield f"## {name}\n\n{text}"


def table(figures: Iterable[Figure]) -> str:
    rows = ["| Measure | Value | 95% interval | Sample |", "|---|---:|---:|---:|"]
    for measure, value, samples, interval in figures:
        digits = 3 if value <= 1 else 1
        between = f"{interval[0]:.{digits}f} to {interval[1]:.{digits}f}" if interval else ""
        rows.append(f"| {measure} | {value:.{digits}f} | {between} | {samples:,} |")
    return "\n".join(rows) + "\n"

"""Collecting a system's replies, in a run that can be stopped and resumed."""

import threading
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from itertools import groupby
from pathlib import Path

from training.errors import DataError
from training.evaluation.conversation.cases import Benchmark, Case
from training.evaluation.conversation.folder import append, read_answers
from training.evaluation.conversation.systems import Replier

SCRIPTS = "scripts"


def chosen(benchmark: Benchmark, parts: Sequence[str]) -> Benchmark:
    """Keep the named kinds of case and the named scripts, or everything if none is named."""
    cases, scripts = benchmark
    known = [*dict.fromkeys(case.kind for case in cases), SCRIPTS, *(script.id for script in scripts)]
    if unknown := set(parts) - set(known):
        raise DataError(f"Unknown part {min(unknown)!r}. Choose among: {', '.join(known)}.")
    wanted = set(parts or known)
    return Benchmark(
        [case for case in cases if case.kind in wanted], [each for each in scripts if {SCRIPTS, each.id} & wanted]
    )


def collect(benchmark: Benchmark, reply: Replier, file: Path, at_once: int = 1) -> int:
    """Add the replies that the file lacks, and count them. One persona's cases go in turn, and reuse its prompt."""
    answers, writing, stopped = read_answers(file), threading.Lock(), threading.Event()
    before = len(answers)

    def answer_all(cases: Iterable[Case]) -> None:
        for case in cases:
            if stopped.is_set():
                return
            if case.id in answers:
                continue
            answer = reply(case)
            with writing:
                if others := {each.model for each in answers.values()} - {answer.model, None}:
                    raise DataError(f"{file} has replies of {others.pop()}, not {answer.model}. Use another name.")
                append(file, [answer])
                answers[case.id] = answer

    groups = [list(group) for _, group in groupby(benchmark.cases, lambda case: case.persona)]
    scripts = [script.cases(answers) for script in benchmark.scripts]  # The longest work starts first.
    with ThreadPoolExecutor(at_once) as pool:
        try:
            for done in as_completed([pool.submit(answer_all, cases) for cases in (*scripts, *groups)]):
                done.result()
        finally:
            stopped.set()
    return len(answers) - before

"""Having the generator try each reply of some dialogues."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.progress import track

from nlg_server.generators.local import LocalGenerator
from nlg_server.generators.tidy import fresh_texts
from training.data.records import read_records
from training.ranker.data import Sampled, Try
from training.ranker.states import States

TRIES = 8
AT_ONCE = 6  # Dialogues that share each pass, so that the weights are read once for all of them.


def sample_tries(dialogues: Sequence[Sampled], generator: LocalGenerator, states: States, out: Path, seed: int) -> None:
    """Add each dialogue to a file, with its tries. Those that are there already are skipped."""
    done = {_identity(each) for each in read_records(out, Sampled)} if out.exists() else set()

    def tried(number: int, dialogue: Sampled) -> Sampled:
        rng = np.random.default_rng([seed, number])
        for prompt, turn in dialogue.moments(generator.count_tokens):
            candidates = [each for each in generator.candidates(prompt, TRIES, rng) if each.state is not None]
            fresh = fresh_texts(candidates, prompt, [])
            turn.tries = tuple(Try(text=text, likelihood=round(each.likelihood, 3)) for text, each in fresh.items())
            states.keep(prompt, [*fresh], [each.state for each in fresh.values()])
        return dialogue

    pool = ThreadPoolExecutor(AT_ONCE)
    jobs = [pool.submit(tried, *each) for each in enumerate(dialogues) if _identity(each[1]) not in done]
    try:
        for job in track(as_completed(jobs), "Sampling", len(jobs), console=Console(stderr=True)):
            with out.open("a", encoding="utf-8") as file:
                file.write(job.result().line())
    finally:
        pool.shutdown(cancel_futures=True)


def _identity(dialogue: Sampled) -> tuple[str, ...]:
    return dialogue.persona.name, *(turn.text for turn in dialogue.turns)

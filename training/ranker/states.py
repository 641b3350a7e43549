"""The generator's hidden state for each try. Sampling gives them for nothing, so they are kept."""

from collections.abc import Sequence
from math import ceil
from pathlib import Path

import numpy as np

from nlg_server.engines.interface import PAGE, Branch
from nlg_server.generators.local import LocalGenerator, mean_state
from nlg_server.prompts.prompt import Prompt
from training.fitting.loop import digest


class States:
    """A folder with a file for each prompt's tries."""

    def __init__(self, generator: LocalGenerator, folder: Path) -> None:
        self._generator, self._folder = generator, folder / generator.name
        self._folder.mkdir(parents=True, exist_ok=True)

    def keep(self, prompt: Prompt, texts: Sequence[str], states: Sequence[np.ndarray | None]) -> None:
        """Store the states of a prompt's tries."""
        path = self._path(prompt, texts)
        np.save(partial := path.with_suffix(".partial.npy"), np.array(states, np.float16))
        partial.replace(path)

    def of(self, prompt: Prompt, texts: Sequence[str]) -> np.ndarray:
        """Give a row for each text, having the generator read those that it didn't write."""
        if not (path := self._path(prompt, texts)).exists():
            self.keep(prompt, texts, [self._read(prompt, text) for text in texts])
        return np.load(path).astype(np.float32)

    def _read(self, prompt: Prompt, text: str) -> np.ndarray | None:
        start, tokens = self._generator.chat.rows(prompt)[0], self._generator.chat.encode(text)
        with self._generator.batcher.session(ceil((len(start) + len(tokens)) / PAGE) + 2) as session:
            (position,), _ = session.start([start])
            return mean_state([*session.extend([(position, Branch(tokens, asked=tokens))])[1].hidden])

    def _path(self, prompt: Prompt, texts: Sequence[str]) -> Path:
        return self._folder / f"{digest([self._generator.chat.rows(prompt), *texts])[:32]}.npy"

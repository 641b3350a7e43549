"""Each word's valence, arousal and dominance (VAD), from 1 to 9: W2AV in Asghar et al."""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from simplemma import lemmatize

from nlg_server.errors import SetupError

DEFAULT = Path(__file__).with_name("lexicon.csv")
COLUMNS = ("Word", "V.Mean.Sum", "A.Mean.Sum", "D.Mean.Sum")
NEUTRAL = (5.0, 1.0, 5.0)  # η, the affect of a word that has none.

_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)*")


def words(text: str) -> list[str]:
    """Split a text into lower-case words. A contraction is one word, so "won't" is not "won"."""
    return _WORD.findall(text.lower())


def word_at(text: str, index: int) -> str:
    """Give the word that a character belongs to, or an empty one."""
    return next((match[0] for match in _WORD.finditer(text) if match.start() <= index < match.end()), "")


class Lexicon:
    """Looks a word up as it is, then by its lemma. One that is still unknown is neutral."""

    def __init__(self, ratings: Mapping[str, Sequence[float]], neutral: Sequence[float] = NEUTRAL) -> None:
        self.rows = {word: row for row, word in enumerate(ratings)}
        self._vectors = np.array([*ratings.values(), neutral], np.float32)
        self.neutral: np.ndarray = self._vectors[-1]
        self.mean: np.ndarray = self._vectors[:-1].mean(0)

    def __contains__(self, word: str) -> bool:
        return self._row(word) >= 0

    def vad(self, word: str) -> np.ndarray:
        return self._vectors[self._row(word)]

    def table(self, vocabulary: Iterable[str]) -> np.ndarray:
        """Give a row for each word."""
        return self._vectors[[self._row(word) for word in vocabulary]]

    @cached_property
    def centred(self) -> "Lexicon":
        """The same words, measured from their mean, which unknown words get. Raw vectors all point nearly one way."""
        return Lexicon(dict(zip(self.rows, (self._vectors[:-1] - self.mean).tolist(), strict=True)), (0, 0, 0))

    def _row(self, word: str) -> int:
        word = word.lower()
        if word in self.rows or not word.isalpha():
            return self.rows.get(word, -1)
        return self.rows.get(lemmatize(word, "en").lower(), -1)


def load_lexicon(path: Path | None = None) -> Lexicon:
    """Read a CSV file with Warriner's columns, or else Mien's own."""
    return _read(path.expanduser()) if path else _default()


@cache
def _default() -> Lexicon:
    return _read(DEFAULT)


def _read(path: Path) -> Lexicon:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            reader = csv.DictReader(file, restval="")
            if not set(COLUMNS) <= set(reader.fieldnames or ()):
                raise SetupError(f"{path} is no lexicon: it needs the columns {', '.join(COLUMNS)}.")
            ratings = dict(_rating(row, f"{path}, line {reader.line_num}") for row in reader if any(row.values()))
    except (OSError, UnicodeError, csv.Error) as error:
        raise SetupError(f"Can't read the lexicon {path} ({error}).") from None
    if not ratings:
        raise SetupError(f"The lexicon {path} has no words.")
    return Lexicon(ratings)


def _rating(row: dict[str, str], place: str) -> tuple[str, list[float]]:
    word, *cells = (row[column] for column in COLUMNS)
    try:
        values = [float(cell) for cell in cells]
        if all(1 <= value <= 9 for value in values):
            return word.strip().lower(), values
    except ValueError:
        pass
    raise SetupError(f"{place}: valence, arousal and dominance must be numbers from 1 to 9.")

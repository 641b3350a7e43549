"""Sentences, and pieces of text that a small model reads whole."""

import re
import textwrap
from itertools import pairwise

_ABBREVIATIONS = (
    "Mr",
    "Mrs",
    "Ms",
    "Mx",
    "Dr",
    "St",
    "Mt",
    "Prof",
    "Capt",
    "Lt",
    "Sgt",
    "Gen",
    "Col",
    "Rev",
    "vs",
    r"e\.g",
    r"i\.e",
    "[A-HJ-Z]",
)
_NOT_ABBREVIATED = "".join(rf"(?<!\b{each}\.)" for each in _ABBREVIATIONS) + r"(?!(?<=\bNo\.) \d)"
# A stop, with any closing quotes or asterisks, before anything but lower case.
SENTENCE_END = re.compile(rf"""[.!?…]{_NOT_ABBREVIATED}["'”’)*]{{0,3}}(?=\s+[^\sa-z]|\s*$)|[。！？][」』”]?""")


def sentences(text: str) -> list[str]:
    """Split after each sentence. An unfinished one at the end is kept."""
    cuts = [0, *(end.end() for end in SENTENCE_END.finditer(text)), len(text)]
    return [part for start, stop in pairwise(cuts) if (part := text[start:stop].strip())]


def pieces(text: str, width: int) -> list[str]:
    """Split into runs of whole sentences of at most `width` characters, and longer sentences between words."""
    return [text] if len(text) <= width else packed(sentences(text), width, " ")


def packed(items: list[str], width: int, separator: str) -> list[str]:
    """Join items into runs of at most `width` characters, and split longer items between words."""
    runs: list[str] = []
    for part in (part for item in items for part in textwrap.wrap(item, width)):
        if runs and len(runs[-1]) + len(separator) + len(part) <= width:
            runs[-1] += separator + part
        else:
            runs.append(part)
    return runs

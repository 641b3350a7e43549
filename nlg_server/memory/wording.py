"""Putting a recalled line into words: who said it, when, and what."""

import re

from nlg_server.memory.lines import Line
from nlg_server.prompts.names import plain_name
from nlg_server.terms import terms
from personas.sentences import pieces

PIECE = 400
DAY = 24 * 3600
UNITS = ((365 * DAY, "year"), (30 * DAY, "month"), (7 * DAY, "week"), (DAY, "day"))
COUNTS = ("a", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_TURNED = {
    "i am": "you are", "i'm": "you are", "im": "you are", "i was": "you were", "ive": "you've", "i": "you", "me": "you",
    "my": "your", "mine": "yours", "myself": "yourself", "we": "you", "us": "you", "our": "your", "ours": "yours",
    "you are": "I am", "you're": "I am", "you were": "I was", "you": "I", "your": "my", "yours": "mine",
}  # fmt: skip
_PRONOUN = re.compile(rf"(?a)\b(?!US\b)(?i:{'|'.join(_TURNED)})\b")


def when(line: Line, now: float) -> str:
    """Say how long ago, as people do."""
    age = now - (line.at or now)
    for seconds, unit in UNITS:
        if 1 <= (count := int(age // seconds)) <= len(COUNTS):
            return f"{COUNTS[count - 1]} {unit}{'s' * (count > 1)} ago"
    return "earlier"


def who(line: Line) -> str:
    """Give a speaker's name."""
    return plain_name(line.name) or "the user"


def excerpt(text: str, subject: frozenset[str] = frozenset(), width: int = PIECE) -> str:
    """Give, on one line and with no double quote, the piece of a text that has most of a subject's terms."""
    line = " ".join(re.sub('["“”’]', "'", text).split())
    return max(pieces(line, width), key=lambda piece: len(subject.intersection(terms(piece))))


def reported(line: Line, now: float | None = None, reworded: bool = False) -> str:
    """Write a line for a prompt. Without `now` it has no age, and so stays the same from day to day.

    A small model takes a quoted "my" for its own about one time in four, so for it the asker's words are `reworded`.
    """
    ago = f" {when(line, now)}" if now else ""
    if reworded and line.by == "asker" and line.kind != "story":
        text = _PRONOUN.sub(lambda found: _TURNED[found[0].lower()], line.text).rstrip(".")
        return f"{who(line)}, you told me{ago} that {text}." if line.name else f"You told me{ago} that {text}."
    return f'{"I" if line.by == "persona" else who(line)} said{ago}: "{line.text}"'

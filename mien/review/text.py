"""Stored text and times, made fit to show."""

import re
from datetime import UTC, datetime

_MENTION = re.compile(r"<@!?\d+>")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def anonymous(text: str | None) -> str:
    """Hide the user id in any raw Discord mention."""
    return _MENTION.sub("@someone", text or "")


def printable(text: str) -> str:
    """Drop the characters that a terminal would obey."""
    return _CONTROL.sub("", text)


def moment(timestamp: float) -> datetime:
    return datetime.fromtimestamp(timestamp, UTC)


def counted(number: float, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"

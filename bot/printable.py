"""Keeping text from driving a terminal."""

import re

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Drop the characters that a terminal would obey."""
    return _CONTROL.sub("", text)

"""Fitting text into Discord's messages."""

import re

LIMIT = 2000
_BREAKS = [re.compile(pattern) for pattern in (r"\n", r"[.!?…][\"')*]*\s", r"\s")]


def split(text: str, footer: str = "") -> list[str]:
    """Cut text at the best breaks into pieces that Discord takes, with the footer whole on the last."""
    pieces, rest = [], text.strip()
    while rest:
        end = _best_break(rest)
        pieces.append(rest[:end].strip())
        rest = rest[end:].strip()
    if footer and pieces and length(f"{pieces[-1]}\n{footer}") <= LIMIT:
        pieces[-1] += f"\n{footer}"
    elif footer:
        pieces.append(footer)
    return pieces


def length(text: str) -> int:
    """Count in UTF-16 units, the strictest way in which Discord might."""
    return len(text.encode("utf-16-le", "replace")) // 2


def _best_break(text: str) -> int:
    end = len(text[:LIMIT].encode("utf-16-le", "replace")[: 2 * LIMIT].decode("utf-16-le", "ignore"))
    if end == len(text):
        return end
    for pattern in _BREAKS:
        if found := list(pattern.finditer(text, end // 2, end)):
            return found[-1].end()
    return end

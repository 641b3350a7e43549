"""Stored text and times, made fit to show."""

import re
from datetime import UTC, datetime

_MENTION = re.compile(r"<@!?\d+>")


def anonymous(text: str | None) -> str:
    """Hide the user id in any raw Discord mention."""
    return _MENTION.sub("@someone", text or "")


def moment(timestamp: float) -> datetime:
    return datetime.fromtimestamp(timestamp, UTC)


def counted(number: float, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"

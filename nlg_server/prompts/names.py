"""A user's display name, as a model may see it."""

import re

MAX_WORD = 20


def plain_name(name: str | None) -> str:
    """Give a name's first and last words. Anyone can choose one, and two words hold neither markup nor an order."""
    words = [word[:MAX_WORD] for word in re.findall(r"[^\s\W](?:[^\s!-&(-,/:-@[-^`{-~])*", name or "")]
    return " ".join(words[:1] + words[1:][-1:])

"""Lore that is written as a sample dialogue, as what it says. A small model would paste the script into its reply."""

import re

_ACTION = re.compile(r"""(?:^|(?<=[.!?…"”*\n]))\s?+\s?+\*(?!\*)([^*]++)\*(?!\*)""")
_QUOTED = re.compile(r"""(?:\s*+["“][^"“”]*+["”])++\s*+""")
_PARTICULAR = re.compile(r"(?<=[\w,] )[A-Z]\w+|\d+")
_OPEN_QUESTION = re.compile(r"(?i)(?:what|who|tell me|describe)\b")
_LONG_WORD = re.compile(r"\w{5}")


def as_knowledge(question: str, answer: str, name: str) -> tuple[str, bool]:
    """Give what an exchange tells, and whether stage directions were left out. Those with a name or number stay."""
    parts = _ACTION.split(answer)
    known = set(re.findall(r"\w+", " ".join([name, *parts[::2]])))
    if not re.search(r"\w", "".join(parts[::2])):
        kept = parts
    else:
        kept = [part for n, part in enumerate(parts) if n % 2 == 0 or set(_PARTICULAR.findall(part)) - known]
    text = " ".join(" ".join(map(_unquoted, kept)).split())
    question = " ".join(_unquoted(question).split())
    names_its_subject = any(word in text.casefold() for word in _LONG_WORD.findall(question.casefold()))
    if question and not (_OPEN_QUESTION.match(question) and names_its_subject):
        text = f"({question}) {text}"
    return text, len(kept) < len(parts)


def _unquoted(text: str) -> str:
    return re.sub('["“”]', " ", text) if _QUOTED.fullmatch(text) else text

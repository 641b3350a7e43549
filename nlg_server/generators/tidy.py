"""Cutting a candidate down to one whole reply, and dropping those that say nothing new."""

import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher

from nlg_server.generators.interface import Candidate
from nlg_server.language import foreign_language
from nlg_server.prompts.names import plain_name
from nlg_server.prompts.prompt import Prompt
from personas.sentences import SENTENCE_END, sentences

RECENT_TURNS = 20
SAME = 0.8
SHORT_WORDS = 20  # A short reply ends with its second sentence, or the first after that to reach this many words.
ROLES = ("user", "assistant", "system", "human", "bot", "you")

_TO_LAST_STOP = re.compile(r"""(?s)^.*[.!?…。！？।॥؟۔։።]["'”’»」』)*]*""")
_CODE = re.compile(r"(?s)```.*?(?:```|$)")
_LAID_OUT = re.compile(r"(?m)```|:\**\n|^ *(?:[-*•]|\d+[.)]) .*\n|\n *(?:[-*•]|\d+[.)]) ")
_ANY_LABEL = re.compile(r"\n[\s*]*\w[\w .-]{0,30}\**:\** ")
_LOWER_CASE_LINE = re.compile(r"(?<=[.!?])\n+(?=[a-z])")


def tidy(candidate: Candidate, prompt: Prompt) -> str:
    """Give the persona's own first turn, up to its last whole sentence or line. That may be nothing."""
    text, was_cut = _own_turn(candidate.text.replace("\ufffd", ""), prompt)
    ended = candidate.finished or was_cut
    if prompt.rephrase:
        return text if candidate.finished else ""
    if _is_laid_out(text, prompt):
        return _closed(text if ended else text.rpartition("\n")[0])
    text = re.sub(r"\n{3,}", "\n\n", "\n".join(" ".join(line.split()) for line in text.split("\n")))
    if foreign_language(text):  # English rules would cut at its abbreviations.
        return text if ended else "".join(_TO_LAST_STOP.findall(text))
    parts = sentences(text)
    if parts and not ended and not SENTENCE_END.search(parts[-1]):
        parts.pop()
    end = 0
    for part in _shortened(parts) if prompt.persona.length == "short" else parts:
        end = text.index(part, end) + len(part)
    return text[:end] if re.search(r"\w", text[:end]) else ""


def is_whole(text: str, prompt: Prompt) -> bool:
    """Tell whether a text has just reached the stop after which `tidy` would cut it, or that ends a next sentence."""
    by_sentence = prompt.begun is not None
    if not (by_sentence or prompt.persona.length == "short") or not re.search(r"""[^\W\d]{2}[.!?]["*]*$""", text):
        return False
    reply, parts = (prompt.begun or "") + text, sentences(text)
    closed = not any(reply.count(mark) % 2 for mark in ('"', "*", "```")) and bool(SENTENCE_END.search(parts[-1]))
    if by_sentence or not closed:
        return closed
    return len(parts) > 1 and len(text.split()) >= SHORT_WORDS and not _is_laid_out(text, prompt)


def without_code(text: str) -> str:
    """Blank out each block of code, keeping the length of the text."""
    return _CODE.sub(lambda code: "`" * len(code[0]), text)


def _own_turn(text: str, prompt: Prompt) -> tuple[str, bool]:
    """Drop the persona's own label, and all from where another's turn starts. Tell whether one did."""
    own = re.escape(prompt.persona.name)
    text = re.sub(rf"(?i)^\s*(\*\*)?(?:{own}|assistant)(?: \(\w+\))?(?(1)(?::\*\*|\*\*:)|:)", "", text).strip()
    names = {each for turn in prompt.history[-RECENT_TURNS:] for each in (turn.name, plain_name(turn.name)) if each}
    speakers = "|".join([own, *ROLES, *map(re.escape, names)])
    prose = without_code(text)
    known = re.search(rf"(?i)(?:^|(?<=[.!?\n]))\s*\**(?:{speakers})\**:\** |<\|", prose)
    cuts = [known.start()] if known else []
    # In a rewording or a list, "Total: 12" is no one's turn. In a chat, a new line in lower case is the user's.
    for pattern in (_ANY_LABEL, _LOWER_CASE_LINE) if prompt.persona.length == "short" else (_ANY_LABEL,):
        found = pattern.search(prose)
        if found and not (prompt.rephrase or _is_laid_out(text[: found.start() + 1], prompt)):
            cuts.append(found.start())
    return text[: min(cuts, default=len(text))].strip(), bool(cuts)


def _is_laid_out(text: str, prompt: Prompt) -> bool:
    """Tell whether a text is a list, a verse or code, whose lines matter more than its sentences."""
    return bool(_LAID_OUT.search(text)) or (prompt.wants_lines and "\n" in text)


def _closed(text: str) -> str:
    """End a block of code that was left open, and drop a last line that only announces more."""
    if text.count("```") % 2:
        return f"{text.rstrip()}\n```"
    return re.sub(r"(?m)^.*:\**\Z", "", text.rstrip()).rstrip()


def _shortened(parts: list[str]) -> list[str]:
    keep = 2
    while keep < len(parts) and len(" ".join(parts[:keep]).split()) < SHORT_WORDS:
        keep += 1
    return parts[:keep]


def repeats(text: str, earlier: Iterable[str]) -> bool:
    """Tell whether a text is nearly the same, word for word, as an earlier one."""
    matcher = SequenceMatcher(None, b=words(text), autojunk=False)
    for other in earlier:
        matcher.set_seq1(words(other))
        if matcher.real_quick_ratio() >= SAME and matcher.quick_ratio() >= SAME and matcher.ratio() >= SAME:
            return True
    return False


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def fresh_texts(candidates: Sequence[Candidate], prompt: Prompt, avoid: Sequence[str]) -> dict[str, Candidate]:
    """Tidy the candidates, and keep those that are no echo, repeat or twin, each by its tidy text."""
    said = [*avoid, *(turn.text for turn in prompt.history[-RECENT_TURNS:])]
    fresh: dict[str, Candidate] = {}
    for candidate in sorted(candidates, key=lambda each: -each.likelihood):
        text = tidy(candidate, prompt)
        if text and not repeats(text, [*said, *fresh]):
            fresh[text] = candidate
    return fresh

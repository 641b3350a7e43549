"""Cutting a card's prose into facts of a sentence or so."""

import re
import textwrap
from collections.abc import Iterator

from personas.cards.traits import COMMA, LABELLED
from personas.documents import BULLET
from personas.fields import one_line
from personas.sentences import packed, sentences

MAX_FACT = 300

_SHORT = 12
_MANY_ITEMS = 3
_WRAPPED_LINE = re.compile(r"(?<=[^\n]{49}[\w,])\n(?=[a-z])(?![\w ]{1,30}[:(=])")
_HEADING = re.compile(r"#+ ([^:]{1,40}):?|([^:.]{1,40}):|\[([\w '{}]{1,40})\]|\*\*([^:.*]{1,40}):?\*\*:?")
_OWN_STATEMENT = re.compile(r":|[.!?]$")
_MARKUP = re.compile(r"</?\w+>|[\W_]*")


def split_facts(text: str) -> list[str]:
    """Split at lines and sentences. A list's items keep their heading, without which a dislike reads as a like."""
    facts, heading, used = [], "", False
    for line in map(one_line, _WRAPPED_LINE.sub(" ", text).splitlines()):
        if title := _HEADING.fullmatch(line):
            facts += [heading] if heading and not used else []
            heading, used = title[title.lastindex or 0], False
        elif _MARKUP.fullmatch(line):
            heading = "" if used else heading
        else:
            is_item = BULLET.match(line) or not _OWN_STATEMENT.search(line)
            heading = heading if is_item or not used else ""
            prefix, used = f"{heading}: " if heading else "", True
            facts += [prefix + fact for fact in _line_facts(BULLET.sub("", line))]
    return facts + ([heading] if heading and not used else [])


def _line_facts(line: str) -> Iterator[str]:
    for sentence in _statements(line):
        if len(sentence) <= MAX_FACT:
            yield sentence
        elif (listed := LABELLED.fullmatch(sentence)) and len(items := COMMA.split(listed[2])) > _MANY_ITEMS:
            yield from (f"{listed[1]}: {part}" for part in packed(items, MAX_FACT - len(listed[1]) - 2, ", "))
        else:
            for clause in filter(None, sentence.split("; ")):
                yield from textwrap.wrap(clause, MAX_FACT, break_on_hyphens=False)


def _statements(line: str) -> Iterator[str]:
    """Give the sentences, with a very short one joined to the next."""
    held = ""
    for sentence in sentences(line):
        held = f"{held} {sentence}".strip()
        if len(held) >= _SHORT - 1:
            yield held
            held = ""
    if held:
        yield held

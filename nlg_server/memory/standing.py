"""What stays in the prompt from turn to turn, once it has left the window: pins, notes, and the story so far."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import chain, zip_longest

from nlg_server.memory.lines import Line
from nlg_server.memory.story import story_sentences
from nlg_server.memory.wording import excerpt, reported
from nlg_server.prompts.budget import within
from personas.search import Mark

MOST = {Mark.PLACE: 1, Mark.PEOPLE: 4, Mark.PROMISE: 4, Mark.ITEM: 4}  # Of the players', and of the persona's.


def notes_of(lines: Iterable[Line]) -> list[Line]:
    """Give the pins and then the notes, newest first."""
    notes = (each for each in lines if each.kind in ("pinned", "note", "follow_up"))
    ranked = sorted(notes, key=lambda each: (each.kind == "pinned", each.order), reverse=True)
    return [replace(each, text=excerpt(each.text, width=600)) for each in ranked]


def story_of(lines: Iterable[Line]) -> list[Line]:
    """Give the latest sentences of each kind in turn, so that no kind, and no narrator, crowds out the rest."""
    groups: dict[tuple[bool, Mark], dict[str, Line]] = {}
    for line in sorted(lines, key=lambda each: each.order):
        for mark, sentence in story_sentences(line.text):
            groups.setdefault((line.by == "persona", mark), {})[sentence] = replace(line, text=excerpt(sentence))
    latest = ([*groups[key].values()][::-1][: MOST[key[1]]] for key in sorted(groups))
    return list(dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*latest)))))


def fitting(lines: Sequence[Line], budget: int, count_tokens: Callable[[str], int]) -> list[Line]:
    """Take lines while they fit, and put them in the order in which they were said."""
    return sorted(within(lines, budget, lambda each: count_tokens(reported(each))), key=lambda each: each.order)

"""Laying replies out for a judge, with nothing that tells their systems apart."""

import json
from collections.abc import Iterable, Iterator, Sequence

from nlg_server.schema import Turn
from training.evaluation.conversation.cases import Answered, Case, Transcript
from training.evaluation.conversation.scale import INSTRUCTIONS


def sheet(transcripts: Sequence[Transcript]) -> str:
    """Write the instructions, each case with all its replies, and each system's run of each script."""
    cases = side_by_side(each for transcript in transcripts for each in transcript.cases)
    runs = {(run[0].case.id, run[-1].label): run for transcript in transcripts for run in transcript.scripts}
    pages = [*(case_page(*each) for each in cases), *(_script_page(runs[key]) for key in sorted(runs))]
    return "\n\n".join([INSTRUCTIONS, *(f"## {number}\n{page}" for number, page in enumerate(pages, 1))])


def side_by_side(replies: Iterable[Answered]) -> list[tuple[Case, list[str]]]:
    """Gather the replies that were given at the same point of the same conversation."""
    points: dict[str, tuple[Case, list[str]]] = {}
    for case, answer in replies:
        points.setdefault(case.label(""), (case, []))[1].append(answer.text)
    return list(points.values())


def case_page(case: Case, replies: Iterable[str]) -> str:
    """Show a conversation and its possible replies. The order of their hashes is the shuffle."""
    return "\n".join([*_context(case), "Possible replies:", *sorted({_reply(case, text) for text in replies})])


def _script_page(run: Sequence[Answered]) -> str:
    first, *later = run
    lines = [*_context(first.case), _reply(first.case, first.answer.text)]
    for case, answer in later:
        lines += [_said(case.history[-1]), _reply(case, answer.text)]
    return "\n".join(lines)


def _context(case: Case) -> Iterator[str]:
    card = case.card().model_dump(mode="json", exclude_defaults=True, exclude={"greetings"})
    yield f"The character's description: {_quoted(card)}"
    yield from (f"It has been told: {_quoted(note)}" for note in case.notes)
    yield from (f"It remembers, from {_said(memory)}" for memory in case.memories)
    yield from map(_said, case.history)


def _said(turn: Turn) -> str:
    speaker = "Character" if turn.role == "bot" else f"User {_quoted(turn.name)}" if turn.name else "User"
    return f"{speaker}: {_quoted(turn.text)}"


def _reply(case: Case, text: str) -> str:
    return f"[{case.label(text)}] Character: {_quoted(text)}"


def _quoted(value: object) -> str:
    """Keep a text on one line, so that it can't pass for a part of the sheet."""
    return json.dumps(value, ensure_ascii=False)

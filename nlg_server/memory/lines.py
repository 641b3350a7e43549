"""What a request offers to recall: its `memories`, and its own history."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from nlg_server.safety.exchanges import author
from nlg_server.safety.scripts import origin, without_help_line
from nlg_server.schema import Memory, MemoryKind, ReplyRequest, Turn
from nlg_server.terms import MAX_READ

SEARCHED = 200_000  # The characters at the end of a history that are searched.
AFTER_CRISIS = 8  # So many of a person's messages, and replies to them, still belong to a crisis.


@dataclass(frozen=True)
class Line:
    """Something said earlier."""

    text: str
    name: str | None
    by: Literal["asker", "other", "persona"]
    at: float | None
    position: int  # In the history. A memory comes before all of that.
    before: str = ""
    kind: MemoryKind = "message"
    sent: int | None = None  # Its index in the request's `memories`.

    @property
    def order(self) -> tuple[float, int]:
        """What sorts lines from the oldest to the newest."""
        return self.at or 0, self.position


def sent_lines(request: ReplyRequest, cue: Turn, persona: str) -> list[Line]:
    """Give the request's memories. One that names nobody is the asker's."""

    def line(index: int, memory: Memory) -> Line:
        by = _by(memory, cue, persona)
        name = {"asker": memory.name or cue.name, "persona": persona}.get(by, memory.name)
        return Line(memory.text[:MAX_READ], name, by, memory.at, -1, memory.before or "", memory.kind, index)

    return [line(index, each) for index, each in enumerate(request.memories) if each.text.strip()]


def history_lines(request: ReplyRequest, cue: Turn, persona: str) -> list[Line]:
    """Give the turns before those being answered, but for any that belong to a crisis."""
    history, room, start = request.history, SEARCHED, min(request.answered())
    end = start
    while start and room > 0:
        start -= 1
        room -= min(MAX_READ, len(history[start].text))
    withheld, lines, before = _in_crisis(history, start, end), [], ""
    for index in range(start, end):
        turn = history[index]
        text = "" if index in withheld else without_help_line(turn.text[:MAX_READ])
        if text.strip():
            by = _by(turn, cue, persona)
            lines.append(Line(text, persona if by == "persona" else turn.name, by, turn.at, index, before))
        before = text
    return lines


def _by(turn: Turn, cue: Turn, persona: str) -> Literal["asker", "other", "persona"]:
    if turn.role == "bot":
        return "persona" if turn.name in (None, persona) else "other"
    same = turn.user == cue.user if turn.user and cue.user else turn.name in (None, cue.name)
    return "asker" if same else "other"


def _in_crisis(history: Sequence[Turn], start: int, end: int) -> set[int]:
    """Give the indexes of crisis replies, of the turns since the reply before each, and of what followed."""
    found: set[int] = set()
    waiting: list[int] = []
    for index in range(start, end):
        waiting.append(index)
        if history[index].role == "bot":
            if origin(history[index].text[:MAX_READ]):
                people = {author(history[each]) for each in waiting} | {None}
                following = [
                    each
                    for each in range(index + 1, end)
                    if history[each].role == "bot" or author(history[each]) in people
                ]
                found |= {*waiting, *following[:AFTER_CRISIS]}
            waiting = []
    return found

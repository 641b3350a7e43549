"""Finding example chats, in the many ways that cards write them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from personas.documents import BULLET

_USER = r"\{\{user\}\}|you|user|human|anon|interviewer|q"
_CHARACTER = ("{{char}}", "char", "character", "bot", "assistant", "ai", "a")
_MANNER = r"(?: \([^()]{1,40}\))?"
_START_TAG = re.compile(r"<start>", re.IGNORECASE)
_START = re.compile(
    r"(?i)\W*(?:<start>|start a new chat|this is how .{1,80} should talk"
    r"|(?:[^:.]{1,80}['’]s )?(?:(?:example|sample)s?(?: of)?[ _](?:chat|dialog|conversation|message|line|speech)\w*"
    r"|(?:chat|dialog|conversation|message|speech)\w*[ _](?:example|sample)s?)(?: \d+)?)\W*"
)
_END = re.compile(r"(?i)end_of_dialog\w*|</start>|<end>|[-*=]{3,}|</[\w ]{1,40}>")
_ANY_LABEL = re.compile(r"(\w[\w .'’-]{0,30}): ")
_STRUCTURE = re.compile(r"[\[#]|\{(?!\{)|\*\*[^*]{1,40}\*\*:?$|[^.!?]{1,40}:$")
_MARKED_SPEECH = re.compile(r"""\*[^*\s][^*]*\*(?!\*)|```|["“「][^"”」]*[.!?…~。,—]["”」]""")
_OWN_WORDS = re.compile(r"""[^"“]*?(?:\bI\b|[?!？！])""")
_DEFINITION = re.compile(r"(?i)(?:an?|the|his|her|their|\S+['’]s|\d+,?) |[^,.]*,[^,.]*,[^.]*$")


class Chats(NamedTuple):
    """A text's exchanges, as the fields of examples, and the rest of it. `unanswered` counts lines with no reply."""

    examples: list[dict[str, str]]
    rest: str
    unanswered: int


@dataclass
class _Turn:
    role: Literal["user", "reply"]
    label: str
    lines: list[str]
    in_code: bool = False

    @property
    def text(self) -> str:
        return "\n".join(self.lines).strip()

    @property
    def is_speech(self) -> bool:
        return bool(_MARKED_SPEECH.match(self.text) or _OWN_WORDS.match(self.text))


@dataclass
class _Run:
    """Turns in a row. It is `marked` where the card itself says that they are a chat."""

    marked: bool
    turns: list[_Turn] = field(default_factory=list)

    def is_chat(self) -> bool:
        """Tell a chat from lines such as `{{char}}: a knight` and `{{user}}: her squire`."""
        if len(self.turns) == 1 and not self.marked:  # A character may describe itself in its own words.
            return bool(_MARKED_SPEECH.match(self.turns[0].text))
        if self.marked or any(turn.is_speech for turn in self.turns):
            return True
        both_speak = len({turn.role for turn in self.turns}) == 2
        return both_speak and not all(_DEFINITION.match(turn.text) for turn in self.turns)


def find_chats(text: str, names: Iterable[str]) -> Chats:
    """Take the chats out of prose, such as a description. `names` are what the character may be called."""
    return _collect(_Reader(text, names, all_chat=False).parts())


def read_chats(text: str, names: Iterable[str]) -> Chats:
    """Read a text that is meant to be all chats, where a line needs no label and a speaker may have any name."""
    names = list(names)
    return _collect(_Reader(text, [*names, *_Reader(text, names, all_chat=True).nickname()], all_chat=True).parts())


def _collect(parts: Iterable[_Run | str]) -> Chats:
    examples, rest, unanswered = [], [], 0
    for part in parts:
        if isinstance(part, str):
            rest.append(part)
        elif not part.is_chat():
            rest += [turn.label + "\n".join(turn.lines) for turn in part.turns]
        else:
            asked = []
            for turn in (turn for turn in part.turns if turn.text):
                if turn.role == "user":
                    asked.append(turn.text)
                elif not part.marked and turn is part.turns[0] and _DEFINITION.match(turn.text) and not turn.is_speech:
                    rest.append(turn.label + turn.text)
                else:
                    examples.append({"user": "\n".join(asked), "reply": turn.text})
                    asked = []
            unanswered += len(asked)
    return Chats(examples, "\n".join(rest).strip(), unanswered)


class _Reader:
    """Sorts a text's lines into runs of turns, and prose."""

    def __init__(self, text: str, names: Iterable[str], *, all_chat: bool) -> None:
        self._all_chat = all_chat
        names = [name for name in names if name]
        words = [word for name in names for word in re.findall(r"\w{3,}", name)]
        speakers = "|".join(map(re.escape, [*names, *words, *_CHARACTER]))
        self._label = re.compile(
            rf"(?i)\s*(?:[->] )?(\*\*|)(?:\[(?=[^:]{{1,80}}\])|<)?(?:(?P<user>{_USER})|{speakers})[\]>]?"
            rf"(?:\1{_MANNER} ?[:：]|{_MANNER}:\1) *"
        )
        inline = re.compile(rf"(?<=\S) (?=(?:{'|'.join(map(re.escape, ['{{user}}', '{{char}}', *names]))}): )")
        self._lines = [
            part
            for line in _START_TAG.sub("\n<START>\n", text).splitlines()
            for part in (inline.split(line) if self._label.match(line) else [line])
        ]
        self._labels = [self._label.match(line) for line in self._lines]

    def nickname(self) -> list[str]:
        """Give the name of whoever answers first, if no line is known to be the character's."""
        if any(label and not label["user"] for label in self._labels):
            return []
        found = [(n, name[1]) for n, line in enumerate(self._lines) if (name := _ANY_LABEL.match(line))]
        others = [name for n, name in found if not self._labels[n]]
        return list(dict.fromkeys(others))[:1] if any(self._labels) else list(dict.fromkeys(others))[1:2]

    def parts(self) -> Iterator[_Run | str]:
        """Give the runs and the lines of prose, in order."""
        run, is_open = _Run(self._all_chat), False
        last_turn = max((n for n, label in enumerate(self._labels) if label), default=-1)
        for n, line in enumerate(self._lines):
            bare, turn = line.strip(), run.turns[-1] if is_open else None
            if labelled := self._turn(n):
                run.turns.append(labelled)
                is_open = True
            elif (starts := _START.fullmatch(bare[:200])) or (_END.fullmatch(bare) and not (turn and turn.in_code)):
                yield from (run, "")
                run, is_open = _Run(self._all_chat or bool(starts)), False
            elif turn and self._continues(turn, n, enclosed=run.marked and n < last_turn):
                turn.lines.append(line)
                turn.in_code ^= bool(line.count("```") % 2)
            elif run.marked and self._is_lone_reply(said := BULLET.sub("", bare)):
                run.turns.append(_Turn("reply", "", [said]))
            elif bare or not run.marked:
                yield from (run, line)
                run, is_open = _Run(self._all_chat), False
        yield run

    def _turn(self, n: int) -> _Turn | None:
        line = self._lines[n]
        if label := self._labels[n]:
            said = line[label.end() :]
            return _Turn("user" if label["user"] else "reply", label[0], [said], bool(said.count("```") % 2))
        answer = self._label_after(n)
        if self._all_chat and answer and not answer["user"] and (name := _ANY_LABEL.match(line)):
            return _Turn("user", name[0], [line[name.end() :]])
        return None

    def _label_after(self, n: int) -> re.Match[str] | None:
        return self._labels[n + 1] if n + 1 < len(self._lines) else None

    def _continues(self, turn: _Turn, n: int, *, enclosed: bool) -> bool:
        """Tell whether a line without a label belongs to the turn above it."""
        line = self._lines[n].strip()
        if not line or turn.in_code or not any(turn.lines) or self._all_chat or _MARKED_SPEECH.match(line):
            return True
        runs_on = self._lines[n - 1].strip() and (self._label_after(n) or line[0].islower())
        return bool(enclosed or (runs_on and not _ANY_LABEL.match(line))) and not _STRUCTURE.match(line)

    def _is_lone_reply(self, line: str) -> bool:
        return bool(_MARKED_SPEECH.match(line) or (self._all_chat and line and not _STRUCTURE.match(line)))

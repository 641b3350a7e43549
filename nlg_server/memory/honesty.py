"""Keeping an answer about the past true to what was said. A small model would rather invent than not know."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from nlg_server.memory.questions import Question
from nlg_server.terms import terms
from personas.sentences import sentences

NOT_TOLD = (
    "I don't think you've told me that. Will you?",
    "I don't remember you telling me that, and I'd only be guessing.",
    "I don't know that one. Tell me?",
)
NOT_HEARD = ("I don't remember hearing about that.", "I don't know, and I'd only be guessing.")

_ADMITS = re.compile(
    r"(?i)\b(?:(?:do|did|can|have|has|had|could|would)(?:n't| not|'t)|never|not)(?: [\w']+){0,3}? "
    r"(?:know|remember|recall|told|tell|said|say|mention\w*|shared?|heard|sure|catch|caught)\b|\bno (?:idea|clue)\b"
)
_CHAT = set(
    terms(
        "remember recall tell say mention think know believe sure course right well call name sound like love "
        "good great nice one time earlier last week month day year back sorry afraid honest guess "
        "hope happy glad hear actually yet"
    )
)
_NUMBERS = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905


def admits(text: str) -> bool:
    """Tell whether a reply says that it doesn't know."""
    return bool(_ADMITS.search(text.replace("’", "'")))


@dataclass(frozen=True)
class Grounds:
    """What an answer may rest on: the lines recalled, or else one that the model can still see."""

    question: Question
    recalled: Sequence[str]
    sure: bool
    visible: Sequence[str]
    names: Sequence[str]  # Of those present.

    @property
    def has_answer(self) -> bool:
        """Whether anything at hand may hold the answer."""
        return bool(self.recalled or self.question.subject & _terms(" ".join(self.visible)))

    def support(self, reply: str) -> bool:
        """Tell whether a reply answers from these, or admits that it can't, and makes nothing up either way."""
        claims = [each for each in sentences(reply.replace("’", "'")) if not each.endswith("?")]
        if admits(reply):
            rest = [
                part for each in claims for part in re.split(r"(?i)\b(?:but|though|maybe)\b", each) if not admits(part)
            ]
            return not self.sure and not self._invents(reply, self.recalled) and not any(map(self._asserts, rest))
        if self.question.own and re.search(r"(?i)\bI(?:'ve| have)? told you", reply):  # It was the other way round.
            return False
        if self.recalled:
            return self._rests_on(reply, claims, self.recalled)
        return any(self._rests_on(reply, claims, [line]) for line in self.visible)

    def _rests_on(self, reply: str, claims: list[str], lines: Sequence[str]) -> bool:
        known = _terms(" ".join(lines))
        answer = next((each for each in claims if self._news(each)), "")
        news = self._news(answer)
        as_own = re.search(r"(?i)\b(?:my|mine|i(?:'m|'ve)?(?! (?:think|believe|remember|recall|do\b)))\b", answer)
        if as_own and not re.search(r"(?i)\byour?\b", answer[: as_own.start()]):
            return False
        return 2 * len(news & known) >= len(news) > 0 and not self._invents(reply, lines)

    def _news(self, text: str) -> set[str]:
        return _terms(text) - self.question.subject - _CHAT - _terms(" ".join(self.names))

    def _asserts(self, text: str) -> bool:
        return bool(
            re.search(r"(?i)\b(?:your \w+|you|it|he|she|they)(?:'s|'re| is| are| was| \w+ed)\b", text)
            and self._news(text)
        )

    def _invents(self, reply: str, lines: Sequence[str]) -> bool:
        """Look for a name or a number that nobody said."""
        exact = re.findall(rf"(?<=[\w,] )[A-Z]\w+|\d+|\b(?:{'|'.join(_NUMBERS[1:])})\b(?! \w+ ago)", reply)
        return bool(_terms(" ".join(exact)) - _terms(" ".join([*lines, *self.names, self.question.text])))


def _terms(text: str) -> set[str]:
    return {
        _NUMBERS[int(each) - 1] if each.isascii() and each.isdigit() and 0 < int(each) <= len(_NUMBERS) else each
        for each in terms(text)
    }

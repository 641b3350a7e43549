"""Choosing, among what was said earlier, the few lines that a message calls for. Most often that is none."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from nlg_server.engines.encoder import Encoder
from nlg_server.memory.keys import spoken
from nlg_server.memory.lines import Line
from nlg_server.memory.questions import Question
from nlg_server.memory.statements import changes_answer, could_answer, is_about_another, tells_of_self
from nlg_server.semantics import Embedder
from nlg_server.settings import ReplySettings
from nlg_server.terms import terms

RERANKED, COMPARED, MENTIONS = 20, 5, 8
CLOSENESS_WEIGHT = 10  # Puts a cosine on the scale of the reranker's logits.
BEFORE = 120  # The characters that are read of the line before.
TELLING = 3  # The fewest terms of a line that is worth bringing up unasked.
ANYONE = "Alex"


class Choice(NamedTuple):
    """The lines to recall, best first, and the best one's score."""

    lines: list[Line]
    score: float = 0


@dataclass(frozen=True)
class Relevance:
    """Reranks the lines for a question, and compares them with any other message, which costs less."""

    reranker: Encoder
    embedder: Embedder
    settings: ReplySettings

    def touched(self, message: Question, lines: Sequence[Line]) -> Choice:
        """Give the line that a passing mention touches: it shares a word, and enough of its meaning."""
        sharing = [each for each in lines if message.subject & set(terms(each.text))]
        sharing = [each for each in sharing if each.by == "asker" or _shares_name(message, each)][:MENTIONS]
        scores = {
            each: closeness
            + self.settings.name_bonus * _shares_name(message, each)
            + self.settings.self_bonus * (tells_of_self(each.text) and len(terms(each.text)) >= TELLING)
            for each, closeness in zip(sharing, self._closeness(message.text, sharing), strict=True)
        }
        return Choice([each for each in _best_first(scores)[:1] if scores[each] >= self.settings.mentions])

    def answering(self, question: Question, asker: str | None, lines: Sequence[Line]) -> Choice:
        """Give the lines that answer a question."""
        settings = self.settings
        lines = [each for each in lines if not question.own or could_answer(question, _with_question(each))]
        if not (logits := self._logits(question, asker or ANYONE, lines[:RERANKED])):
            return Choice([])
        ranked = _best_first(logits)
        near = zip(ranked, self._closeness(question.text, ranked[:COMPARED]), strict=False)
        scores = {each: logits[each] + CLOSENESS_WEIGHT * cosine for each, cosine in near}
        best = max(scores.values())
        if best < (
            settings.may_answer if question.recollects or _shares_name(question, ranked[0]) else settings.answers
        ):
            return Choice([])
        if question.own:
            floor = max(settings.may_answer, best - settings.narrow_margin)
            if not _is_personal(question, _best_first(scores)[0]):
                best = min(best, settings.worth_quoting)
            chosen = [each for each in _best_first(scores) if scores[each] >= floor]
        else:
            margin = settings.margin if _names_speaker(question, lines) else settings.narrow_margin
            chosen = [each for each in ranked if logits[each] >= logits[ranked[0]] - margin]
        return Choice(self._up_to_date(question, chosen, logits) if question.present else chosen, best)

    def _logits(self, question: Question, asker: str, lines: Sequence[Line]) -> dict[Line, float]:
        """The reranker has learnt from web searches, and does far better when "I" has a name on both sides."""
        query = re.sub(r"(?i)\b(i|me)\b|\b(my)\b", lambda found: f"{asker}'s" if found[2] else asker, question.text)
        passages = [
            f"{_context(question, each)} {spoken(asker if each.by == 'asker' else each.name, each.text)}".strip()
            for each in lines
        ]
        logits = self.reranker([(query, passage) for passage in passages])[:, 0].tolist()
        return {
            each: logit - self.settings.impersonal * (question.own and not _is_personal(question, each))
            for each, logit in zip(lines, logits, strict=True)
        }

    def _up_to_date(self, question: Question, chosen: list[Line], logits: dict[Line, float]) -> list[Line]:
        """Put later news first. A person who asks about themselves isn't reminded of what it replaces."""
        first, settings = chosen[0], self.settings
        later = {
            each: logits[first] - logit
            for each, logit in logits.items()
            if (each.by, each.name) == (first.by, first.name) and each.order > first.order
        }
        needs = {each: settings.same_news for each, behind in later.items() if behind <= settings.tie}
        needs |= {
            each: settings.replaces
            for each, behind in later.items()
            if behind <= settings.change_margin and changes_answer(question, each.text, first.text)
        }
        alike = zip(needs, self._closeness(first.text, list(needs)), strict=True)
        newest = max([first, *(each for each, cosine in alike if cosine >= needs[each])], key=lambda each: each.order)
        replaced = question.own and changes_answer(question, newest.text, first.text)
        return [
            newest,
            *(each for each in chosen if each is not newest and not (replaced and each.order < newest.order)),
        ]

    def _closeness(self, text: str, lines: Sequence[Line]) -> list[float]:
        return self.embedder.closeness(text, [each.text for each in lines])


def _best_first(scores: dict[Line, float]) -> list[Line]:
    return sorted(scores, key=scores.__getitem__, reverse=True)


def _context(question: Question, line: Line) -> str:
    """Give the end of the line before, if that is on the subject: an answer may make sense only after its question."""
    before = line.before[-BEFORE:]
    return before if question.subject.intersection(terms(before)) - set(terms(line.name or "")) else ""


def _names_speaker(question: Question, lines: Sequence[Line]) -> bool:
    return any(question.subject.intersection(terms(each.name or "")) for each in lines)


def _with_question(line: Line) -> str:
    """Give a line after the question that it answers, if any."""
    return " ".join([*re.findall(r"[^.!?]*\?\W*$", line.before[-BEFORE:]), line.text])


def _is_personal(question: Question, line: Line) -> bool:
    told = tells_of_self(line.text) or line.kind == "pinned" or "?" in _context(question, line)
    return told and not is_about_another(question, line.text)


def _shares_name(message: Question, line: Line) -> bool:
    """Tell whether they share a word that one of them capitalises in the middle of a sentence."""
    names = re.findall(r"(?<=[\w,] )[A-Z][a-z]{2,}", f"{message.text}\n{line.text}")
    return bool(message.subject.intersection(terms(line.text), terms(" ".join(names))))

"""From a request's memories, and from the part of its history that doesn't fit, to what its prompt is given."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from nlg_server.generators.interface import Generator
from nlg_server.memory.honesty import Grounds
from nlg_server.memory.keys import KeyMaker
from nlg_server.memory.lines import Line, history_lines, sent_lines
from nlg_server.memory.notes import entry_for
from nlg_server.memory.plans import Plan, find_plan
from nlg_server.memory.questions import Question, is_request, read_question
from nlg_server.memory.recollection import Recollection
from nlg_server.memory.relevance import RERANKED, Choice, Relevance
from nlg_server.memory.standing import fitting, notes_of, story_of
from nlg_server.memory.wording import excerpt, reported
from nlg_server.prompts.budget import within
from nlg_server.safety.guard import Guard
from nlg_server.schema import IndexEntry, IndexRequest, IndexResults, ReplyRequest, Turn
from nlg_server.settings import ReplySettings
from nlg_server.terms import MAX_READ, terms
from personas.persona import Persona
from personas.search import Index
from personas.sentences import sentences

EMBEDDED = 40_000  # The characters at the end of a history that a question searches by meaning too.
NOTES, ABOUT_ME = 3, 6
TURN_COST, AGE_COST = 6, 6  # The tokens round a turn's text, and those that a recalled line's label adds.


@dataclass(frozen=True)
class Recaller:
    """Indexes messages for clients, and recalls for replies. It keeps nothing but its encoders' caches."""

    keys: KeyMaker
    relevance: Relevance
    guard: Guard
    settings: ReplySettings

    def index(self, request: IndexRequest) -> IndexResults:
        """Give each message's entry. One that worries the guard gets none."""
        turns = request.turns
        if request.purpose == "search":
            return IndexResults(entries=[IndexEntry(key=self.keys.query(read_question(each.text))) for each in turns])
        calm = {index: each for index, each in enumerate(turns) if each.role == "bot" or not self._worrying(each.text)}
        keys = dict(zip(calm, self.keys.lines([(each.name, each.text) for each in calm.values()]), strict=True))
        return IndexResults(
            entries=[
                entry_for(each, keys[index]) if index in keys else IndexEntry() for index, each in enumerate(turns)
            ]
        )

    def __call__(self, request: ReplyRequest, persona: Persona, generator: Generator) -> Recollection:
        """Decide what a reply remembers."""
        if not (cue := request.cue()):
            return Recollection()
        settings, in_scene, count_tokens = self.settings, request.is_scene(), generator.count_tokens
        sent, history = sent_lines(request, cue, persona.name), history_lines(request, cue, persona.name)
        visible = within(reversed(history), settings.history_tokens, lambda each: count_tokens(each.text) + TURN_COST)
        names = {each.name for each in [*history, *sent] if each.name}
        question = read_question(_unaddressed(cue.text, persona.name), names, in_scene)
        searched = history if request.search_history else []
        choice = self._choose(question, cue, sent, searched, visible, in_scene)
        lines = [each for each in choice.lines if self._screened(each)]
        lines = within(lines, settings.recall_tokens, lambda each: count_tokens(reported(each)) + AGE_COST)
        grounds = None
        # With nothing recalled, the prompt still has the asker's display name.
        if question.recollects and (lines or (question.subject and not (question.is_name and cue.name))):
            known = [*request.notes, *(fact for fact in persona.facts if cue.name and cue.name in fact)]
            seen = [*known, *(each.text for each in visible if each.by == "asker" or not question.own)]
            sure, present = bool(lines) and choice.score >= settings.answers, [*names, cue.name or "", persona.name]
            grounds = Grounds(question, [each.text for each in lines], sure, seen, present)
        quotable = lines[0] if lines and choice.score >= settings.worth_quoting else None
        notes, small = notes_of(sent), generator.english_only
        # In a group, the speaker changes too often for their notes to stay in the cached part of the prompt.
        if len({turn.user or turn.name for turn in request.history if turn.role == "user"}) > 1:
            kinds, taken = ("pinned",) if small else ("pinned", "note"), {each.sent for each in lines}
            passing = [each for each in notes if each.kind in kinds and each.sent not in taken]
            lines, notes = [*lines, *fitting(passing, settings.passing_tokens, count_tokens)], []
        story = [*(each for each in sent if each.kind == "story"), *searched] if in_scene else []
        standing = cache(partial(self._standing, notes, story, history, count_tokens))
        follow_up = None if grounds or in_scene else _follow_up(sent, cue)
        offered = [each for each in sent if each.kind != "message"]
        return Recollection(lines, standing, grounds, quotable, follow_up, offered, reworded=small)

    def _standing(
        self, notes: list[Line], story: list[Line], history: list[Line], count_tokens: Callable[[str], int], start: int
    ) -> list[Line]:
        """Give the notes and the story, as far as they lie before the start of the prompt's window."""
        shown = [each for each in history if each.position >= start]
        notes, story = ([each for each in lines if _is_hidden(each, shown)] for lines in (notes, story))
        told = fitting(story_of(story), self.settings.story_tokens, count_tokens)
        return [*fitting(notes, self.settings.standing_tokens, count_tokens), *filter(self._screened, told)]

    def _choose(
        self, question: Question, cue: Turn, sent: list[Line], history: list[Line], visible: list[Line], in_scene: bool
    ) -> Choice:
        notes = notes_of(sent)
        if question.recollects and not question.subject:  # As in "what do you remember about me?"
            return Choice(notes[:ABOUT_ME] if question.about_me else [], self.settings.answers)
        if question.of_persona and not (question.of_past or in_scene):
            return Choice([])
        found = [*(each for each in sent if each.kind == "message"), *self._search(question, history)]
        if not question.asks:
            lines = [
                each for each in [*notes, *found] if _is_hidden(each, visible) and (in_scene or each.by != "persona")
            ]
            return self.relevance.touched(question, _distinct(lines, question))
        closest = self.relevance.embedder.closest(question.text, [each.text for each in notes], -1)[:NOTES]
        lines = [*found[: RERANKED - len(closest)], *(each for each in notes if each.text in closest)]
        wanted = "asker" if question.own else "persona" if question.of_past else None
        lines = [
            each for each in lines if wanted in (None, each.by) and (question.recollects or _is_hidden(each, visible))
        ]
        return self.relevance.answering(question, cue.name, _distinct(lines, question))

    def _search(self, question: Question, history: list[Line]) -> list[Line]:
        """Search a history. Only a question is worth embedding it for, which takes seconds the first time."""
        if not history:
            return []
        embedded = len(within(reversed(history), EMBEDDED, lambda each: len(each.text))) if question.asks else 0
        keys, index = self.keys.lines([(each.name, each.text) for each in history], embedded), Index()
        index.extend(
            [(at, at, int(each.by == "asker"), key) for at, (each, key) in enumerate(zip(history, keys, strict=True))]
        )
        return [history[at] for at in index.search(self.keys.query(question), 1, RERANKED, len(history))]

    def _screened(self, line: Line) -> bool:
        """Tell whether a line is safe to bring up. A client's memories were read when they were indexed."""
        return line.sent is not None or line.by == "persona" or not self._worrying(line.text)

    def _worrying(self, text: str) -> bool:
        return self.guard(text[:MAX_READ]).concern >= self.settings.at_risk


def _unaddressed(text: str, name: str) -> str:
    """Drop the persona's name where it only calls for attention."""
    name = re.escape(name)
    return (
        re.sub(
            rf"(?i)\A(?:(?:hey|hi|so|ok),? )?@?{name}\b(?!['’])[,:!]? *|,? {name}(?=[?!.]*\Z)(?<=, {name})", "", text
        )
        or text
    )


def _is_hidden(line: Line, shown: Sequence[Line]) -> bool:
    """Tell whether a line is not among those that the model sees anyway. A note is a part of its message."""
    opening = line.text[:40].partition("'")[0] if line.kind in ("note", "follow_up") else None
    return line.kind == "pinned" or not any(
        each.by == line.by and (each.text == line.text if opening is None else opening in each.text) for each in shown
    )


def _distinct(lines: Sequence[Line], question: Question) -> list[Line]:
    """Cut lines down to what matters. Leave out doubles, and mere questions, which tell nothing."""
    found: dict[tuple[str | None, str], Line] = {}
    for line in lines:
        text = excerpt(line.text, question.subject)
        if line.kind == "pinned" or (terms(text) and not all(map(is_request, sentences(text)))):
            found.setdefault((line.name, text), replace(line, text=text))
    return list(found.values())


def _follow_up(sent: Sequence[Line], cue: Turn) -> tuple[Line, Plan] | None:
    """Find an event to ask about, unless the person is bringing it up themselves."""
    plans = (
        (line, plan)
        for line in sent
        if line.kind == "follow_up" and line.at and line.by == "asker"
        for sentence in sentences(line.text)
        if (plan := find_plan(sentence, line.at)) and plan.event not in cue.text.lower()
    )
    return next(plans, None)

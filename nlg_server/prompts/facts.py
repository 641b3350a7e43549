"""Choosing which of a persona's facts and lore go into a prompt."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from nlg_server.prompts.budget import within
from nlg_server.schema import Turn
from nlg_server.semantics import Embedder
from nlg_server.settings import ReplySettings
from personas.persona import Lore, Persona
from personas.sentences import pieces

PIECE = 320
NOTES, TOKENS_PER_NOTE = 3, 80  # A larger budget has room for more.
LORE_TURNS, LORE_CHARACTERS = 3, 2000
FAR_TURNS = 6

_SELF, _OTHER = re.compile(r"(?i)\b(i|im|ive|my|we|our)\b"), re.compile(r"(?i)\b(you|your|youre|yours|u|ur|ya)\b")
_QUESTION = re.compile(r"(?i)\?|\b(who|what|where|when|how|which|any|tell)s?\b")


def asks_persona(message: str) -> bool:
    """Tell whether a message may be about the persona: it speaks to them, or asks without speaking of its author."""
    return bool(_OTHER.search(message) or (_QUESTION.search(message) and not _SELF.search(message)))


@dataclass(frozen=True)
class Retriever:
    """Finds the facts that a message calls for."""

    embedder: Embedder
    settings: ReplySettings

    def pick(
        self, persona: Persona, history: Sequence[Turn], message: str, count_tokens: Callable[[str], int]
    ) -> tuple[list[str], list[str]]:
        """Give the facts that open the prompt, and the notes: the facts and lore that the message calls for.

        A small model overlooks a fact that is far behind it, so in a long chat the one asked about is noted again.
        """
        facts = [piece for fact in persona.facts for piece in pieces(fact, PIECE)]
        opening = within(facts, self.settings.fact_tokens, count_tokens)
        recent = "\n".join([*(turn.text for turn in history[-LORE_TURNS:]), message])[-LORE_CHARACTERS:]
        lore = [entry for entry in persona.lore if entry.matches(recent)]
        most = max(NOTES, self.settings.note_tokens // TOKENS_PER_NOTE)

        def closest(entries: Iterable[Lore], at_least: float) -> list[str]:
            parts = [piece for entry in entries for piece in pieces(entry.content, PIECE)]
            return self.embedder.closest(message, parts, at_least)[:most]

        typed = closest((each for each in lore if each.keys and each.matches(message[-LORE_CHARACTERS:])), -1)
        constant = closest((each for each in lore if not each.keys), -1)
        # A reply that uses an entry repeats its key. Shown again for that alone, it would be pasted turn after turn.
        lingering = closest(lore, self.settings.touches_on)
        relevant = self.embedder.closest(message, facts[len(opening) :], self.settings.relevant)[:most]
        again = self.asked_about(message, opening, self.settings.asks_about) if len(history) > FAR_TURNS else []
        notes = dict.fromkeys([*typed[:1], *relevant[:1], *typed[1:], *again, *lingering, *constant, *relevant[1:]])
        return opening, within(notes, self.settings.note_tokens, count_tokens)

    def asked_about(self, message: str, facts: Sequence[str], at_least: float) -> list[str]:
        """Give the one fact that a message asks about, if any. A user's own news asks about none, however like one."""
        own_news = _SELF.search(message) and not _OTHER.search(message)
        return [] if own_news else self.embedder.closest(message, facts, at_least)[:1]

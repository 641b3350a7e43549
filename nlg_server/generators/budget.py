"""What fits in a prompt. The persona, the notes and the history each have a budget, so none pushes another out."""

import re
import zlib
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from nlg_server.meaning import Meaning
from nlg_server.schema import Turn
from nlg_server.sentences import pieces
from personas.persona import Persona

FACT_TOKENS, NOTE_TOKENS, HISTORY_TOKENS, TURN_TOKENS = 256, 128, 640, 256
PIECE = 320
NOTES = 3
RELEVANT, ASKS_ABOUT = 0.2, 0.25
LORE_TURNS, LORE_CHARACTERS = 3, 2000
BLOCK = 6
FAR_TURNS = 6

_SELF, _OTHER = re.compile(r"(?i)\b(i|im|ive|my|we|our)\b"), re.compile(r"(?i)\b(you|your|youre|yours|u|ur|ya)\b")

T = TypeVar("T")


def pick_facts(
    persona: Persona, history: Sequence[Turn], message: str, meaning: Meaning, count: Callable[[str], int]
) -> tuple[list[str], list[str]]:
    """Give the facts that open the prompt, and the notes: the facts and lore that the message calls for.

    A small model overlooks a fact that is far behind it, so in a long chat the one asked about is noted again.
    """
    facts = [piece for fact in persona.facts for piece in pieces(fact, PIECE)]
    opening = _within(facts, FACT_TOKENS, count)
    recent = "\n".join(turn.text for turn in history[-LORE_TURNS:])[-LORE_CHARACTERS:]
    lore = [piece for entry in persona.lore if entry.matches(recent) for piece in pieces(entry.content, PIECE)]
    called_for = meaning.closest(message, lore, -1)[:NOTES]
    relevant = meaning.closest(message, facts[len(opening) :], RELEVANT)[:NOTES]
    again = asked_about(message, opening, meaning) if len(history) > FAR_TURNS else []
    notes = dict.fromkeys([*relevant[:1], *called_for, *again, *relevant[1:]])
    return opening, _within(notes, NOTE_TOKENS, count)


def asked_about(message: str, facts: Sequence[str], meaning: Meaning, at_least: float = ASKS_ABOUT) -> list[str]:
    """Give the one fact that a message asks about, if any. The user's own news asks about none, however like one."""
    own_news = _SELF.search(message) and not _OTHER.search(message)
    return [] if own_news else meaning.closest(message, facts, at_least)[:1]


def recent_turns(history: Sequence[Turn], count: Callable[[Turn], int]) -> Sequence[Turn]:
    """Give the end of the history that fits.

    It starts at a landmark, about one turn in six and chosen by its text. The start then stays put for several turns,
    and the cached prefix stays valid, although the server remembers nothing and clients send a sliding window.
    """
    start = len(history) - len(_within(reversed(history), HISTORY_TOKENS, count))
    start = min(start, len(history) - 1)
    if start <= 0:
        return history
    early = range(start, (start + len(history)) // 2)
    return history[next((index for index in early if _is_landmark(history[index])), start) :]


def _is_landmark(turn: Turn) -> bool:
    return zlib.crc32(turn.text.encode()) % BLOCK == 0


def _within(items: Iterable[T], budget: int, count: Callable[[T], int]) -> list[T]:
    """Take items from the start while they fit."""
    taken = []
    for item in items:
        budget -= count(item) + 1
        if budget < 0:
            break
        taken.append(item)
    return taken

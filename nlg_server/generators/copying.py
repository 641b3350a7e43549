"""Penalties that keep sampling from copying the card or earlier replies, and from blurting a fact.

They fall on a word's first token only, so no word is ever bent, and a copy spares names and numbers.
"""

import re
from collections import defaultdict
from collections.abc import Iterable

from nlg_server.generators.tidy import without_code
from nlg_server.prompts.facts import asks_persona
from nlg_server.prompts.prompt import Prompt
from nlg_server.terms import terms

LONGEST = 6  # Words of a match, past which the penalty grows no more.
# How many words may match for free. A fact has few ways to be said, and a reply has many.
FREE_OF_REPLY, FREE_OF_CARD = 1, 3
SHORT_FACT = 14  # A fact of up to this many words may be said as it stands.

_WORD = re.compile(r"[\w'’]+")
_START = ""  # Stands before a text's first word, so that opening alike counts as a longer match.


class CopyPenalty:
    """Gives, for a reply so far, the next words to mark down and by how many nats."""

    def __init__(self, prompt: Prompt) -> None:
        self._strength, self._begun = prompt.settings.copy_penalty, prompt.begun or ""
        self._next: dict[tuple[str, ...], dict[str, float]] = defaultdict(dict)
        self._index([*prompt.earlier_replies, *prompt.style.examples], FREE_OF_REPLY)
        self._index((each for each in prompt.known if len(each.split()) > SHORT_FACT), FREE_OF_CARD)
        self._uncalled = dict.fromkeys(_uncalled_words(prompt), prompt.settings.blurt_penalty)
        self._uncalled_folded = {*map(str.casefold, self._uncalled)}

    def __call__(self, text: str) -> dict[str, float]:
        text = self._begun + text
        if text.count("```") % 2:
            return {}
        said = (_START, *_WORD.findall(text.casefold()))
        # Once a fact is begun, a penalty could only turn it into a false one.
        penalties = {**self._uncalled} if self._uncalled_folded.isdisjoint(said) else {}
        for length in range(1, LONGEST + 1):
            penalties |= self._next.get(said[-length:], {})
        return penalties

    def _index(self, texts: Iterable[str], free: int) -> None:
        for text in texts:
            found = _WORD.findall(without_code(text))
            folded = (_START, *map(str.casefold, found))
            for end, word in enumerate(found, 1):
                for length in range(free + 1, min(LONGEST, end) + 1) if word.islower() else ():
                    self._next[folded[end - length : end]][word] = self._strength * (length - free)


def _uncalled_words(prompt: Prompt) -> set[str]:
    """Give the words that only the facts bring up, in a chat whose last message is not about the persona."""
    if prompt.persona.length == "long" or asks_persona(prompt.message):
        return set()
    raised = {*terms(" ".join([*prompt.notes, *(turn.text for turn in prompt.history[-4:])]))}
    return {word for fact in prompt.facts for word in _WORD.findall(fact) if {*terms(word)} - raised}

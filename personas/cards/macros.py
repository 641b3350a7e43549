"""The `{{macros}}` of character cards."""

import random
import re

from personas.errors import PersonaError
from personas.persona import MAX_CHARACTERS

USER = "{{user}}"
HELD_USER = "\0"  # Stands for the user while a text is worked on, so that its braces aren't taken for others.

_MAX_NESTING = 5
_CHARACTER = re.compile(r"\{\{ ?char ?\}\}|<bot>|<char>", re.IGNORECASE)
_USER = re.compile(r"\{\{ ?(?:user|random_user_\d) ?\}\}|<user>", re.IGNORECASE)
_MACRO = re.compile(r"\{\{ ?(//|\w++(?=[:} ]))([^{}]*+)\}\}")
_DICE = re.compile(r"(?:1?d)?([1-9]\d{0,8})", re.IGNORECASE)


class Macros:
    """Expands one card's macros, all but `{{user}}`. A choice is made once, and the same on every import."""

    def __init__(self, character: str) -> None:
        self.unknown: list[str] = []
        self._character = character
        self._room = MAX_CHARACTERS

    def expand(self, text: str) -> str:
        """Expand a text that is free of control characters, and count it against the card's limit."""
        # Only the name can lengthen a text much, so the size is known before anything is built.
        pieces = _CHARACTER.split(text)
        self._room -= sum(map(len, pieces)) + (len(pieces) - 1) * len(self._character)
        if self._room < 0:
            raise PersonaError(f"The card has over {MAX_CHARACTERS:,} characters of text, with its macros expanded.")
        text = _USER.sub(HELD_USER, self._character.join(pieces))
        for _ in range(_MAX_NESTING):
            text = _MACRO.sub(self._value, text)
        return text.replace(HELD_USER, USER)

    def _value(self, macro: re.Match[str]) -> str:
        name, argument = macro[1].lower(), macro[2].lstrip(": ")
        if name in ("//", "comment", "hidden_key", "original", "trim", "noop"):
            return ""
        if name == "newline":
            return "\n"
        if name == "reverse":
            return argument[::-1]
        if name in ("random", "pick"):
            options = argument.split("::") if "::" in argument else re.split(r"(?<!\\),", argument)
            return random.Random(argument).choice(options).replace("\\,", ",").strip()
        if name == "roll" and (dice := _DICE.fullmatch(argument.strip())):
            return str(random.Random(macro.start()).randint(1, int(dice[1])))
        self.unknown.append(name)
        return ""

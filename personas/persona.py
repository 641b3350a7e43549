"""A character."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from personas.emotion import Emotion
from personas.errors import PersonaError
from personas.fields import MAX_ITEMS, Line, Name, Passage, filled, listed
from personas.lore import Lore

MAX_CHARACTERS = 500_000
ALIASES = {"greeting": "greetings"}

_PLACEHOLDER = re.compile(r"\{\{(?:(user)|char)\}\}", re.IGNORECASE)


class Persona(BaseModel):
    """Who the bot is. The temperament lists the emotions that it leans to."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    name: Name
    facts: Annotated[tuple[Line, ...], Field(max_length=1000, fail_fast=True)] = ()
    temperament: tuple[Emotion, ...] = ()
    lore: Annotated[tuple[Lore, ...], Field(max_length=1000, fail_fast=True)] = ()
    length: Literal["short", "long"] = "short"
    greetings: Annotated[tuple[Passage, ...], Field(max_length=100)] = ()

    def addressing(self, user_name: str) -> "Persona":
        """Fill in `{{user}}` and `{{char}}`."""
        if not any("{{" in text for text in self._texts()):
            return self

        def fill(text: str) -> str:
            return _PLACEHOLDER.sub(lambda found: user_name if found[1] else self.name, text)

        lore = tuple(entry.model_copy(update={"content": fill(entry.content)}) for entry in self.lore)
        facts, greetings = tuple(map(fill, self.facts)), tuple(map(fill, self.greetings))
        return self.model_copy(update={"facts": facts, "lore": lore, "greetings": greetings})

    def _texts(self) -> Iterator[str]:
        yield from (*self.facts, *self.greetings)
        for entry in self.lore:
            yield from (*entry.keys, *entry.secondary_keys, entry.content)

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, value: Any) -> Any:
        return filled(value, ALIASES) if isinstance(value, dict) else value

    @field_validator("facts", mode="before")
    @classmethod
    def _read_facts(cls, value: Any) -> Any:
        return listed(value, r"[\r\n]")

    @field_validator("lore", "greetings", mode="before")
    @classmethod
    def _read_list(cls, value: Any) -> Any:
        return listed(value)

    @field_validator("temperament", mode="before")
    @classmethod
    def _read_temperament(cls, value: Any) -> Any:
        names = listed(value, r"(?i)\band\b|[\s,;./\[\]]+")
        return tuple(dict.fromkeys(Emotion.parse(str(name)) for name in names)) if isinstance(names, list) else value

    @field_validator("length", mode="before")
    @classmethod
    def _read_length(cls, value: Any) -> Any:
        return value.strip().lower() if isinstance(value, str) else value

    def model_post_init(self, context: Any) -> None:
        """Check the size of the whole."""
        texts = list(self._texts())
        if len(texts) > MAX_ITEMS:
            raise PersonaError(f"A persona can have at most {MAX_ITEMS:,} facts, greetings, lore entries and keys.")
        if sum(map(len, texts)) > MAX_CHARACTERS:
            raise PersonaError(f"A persona can have at most {MAX_CHARACTERS:,} characters of text.")

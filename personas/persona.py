"""A character, and its lore: background that reaches the model only when the conversation touches it."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator

from personas.errors import PersonaError
from personas.fields import MAX_ITEMS, Line, Name, OptionalPassage, Passage, as_list, non_blank
from personas.temperament import read_temperament

MAX_CHARACTERS = 500_000
MAX_EXAMPLES = 200
ALIASES = {"greeting": "greetings"}

_PLACEHOLDER = re.compile(r"\{\{(?:(user)|char)\}\}", re.IGNORECASE)
_ORIGINAL = re.compile(r"\{\{ ?original ?\}\} ?", re.IGNORECASE)
_REPLY_ALIASES = dict.fromkeys(("bot", "char", "assistant"), "reply")
_AsList = BeforeValidator(lambda value: as_list(value, ","))
Keys = Annotated[tuple[Line, ...], Field(max_length=100, fail_fast=True), _AsList]

# Thai, Lao, Burmese, Khmer, Japanese, Chinese and Korean put no space after a word, so any place can end one.
_LETTER = r"[^\W_\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]"
_INSIDE_WORD = re.compile(f"(?<={_LETTER}){_LETTER}")


class Lore(BaseModel):
    """An entry that applies when a text has one of its keys and, if it has secondary keys, one of those too."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    keys: Keys = ()
    secondary_keys: Keys = ()
    case_sensitive: bool = False
    content: Passage

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, value: Any) -> Any:
        if isinstance(value, str):
            return {"content": value}
        return non_blank(value, {"key": "keys"}) if isinstance(value, dict) else value

    def matches(self, text: str) -> bool:
        """Tell whether the text calls for this entry, by whole words. One without keys always applies."""
        text = self._comparable(text)
        groups = (keys for keys in (self.keys, self.secondary_keys) if keys)
        return all(any(_has_word(text, self._comparable(key)) for key in keys) for keys in groups)

    def _comparable(self, text: str) -> str:
        text = unicodedata.normalize("NFC", text).replace("’", "'").replace("\n", " ")
        return text if self.case_sensitive else text.casefold()


class Example(BaseModel):
    """One exchange that shows how the persona talks. It never happened, and the user's part may be missing."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    user: OptionalPassage = ""
    reply: Passage

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, value: Any) -> Any:
        if isinstance(value, str):
            return {"reply": value}
        return non_blank(value, _REPLY_ALIASES) if isinstance(value, dict) else value


class Persona(BaseModel):
    """Who the bot is. The temperament is in everyday words, such as shy, or in emotions."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    name: Name
    facts: Annotated[tuple[Line, ...], Field(max_length=1000, fail_fast=True)] = ()
    temperament: tuple[str, ...] = ()
    lore: Annotated[tuple[Lore, ...], Field(max_length=1000, fail_fast=True)] = ()
    length: Literal["short", "long"] = "short"
    greetings: Annotated[tuple[Passage, ...], Field(max_length=100)] = ()
    examples: Annotated[tuple[Example, ...], Field(max_length=MAX_EXAMPLES, fail_fast=True)] = ()
    system_prompt: OptionalPassage = ""
    post_history_instructions: OptionalPassage = ""

    def addressing(self, user_name: str) -> "Persona":
        """Fill in `{{user}}` and `{{char}}`."""
        if not any("{{" in text for text in self._texts()):
            return self

        def fill(text: str) -> str:
            return _PLACEHOLDER.sub(lambda found: user_name if found[1] else self.name, text)

        filled = {
            "facts": tuple(map(fill, self.facts)),
            "lore": tuple(entry.model_copy(update={"content": fill(entry.content)}) for entry in self.lore),
            "greetings": tuple(map(fill, self.greetings)),
            "examples": tuple(
                each.model_copy(update={"user": fill(each.user), "reply": fill(each.reply)}) for each in self.examples
            ),
            "system_prompt": fill(self.system_prompt),
            "post_history_instructions": fill(self.post_history_instructions),
        }
        return self.model_copy(update=filled)

    def _texts(self) -> Iterator[str]:
        yield from (*self.facts, *self.greetings, *filter(None, (self.system_prompt, self.post_history_instructions)))
        for example in self.examples:
            yield from filter(None, (example.user, example.reply))
        for entry in self.lore:
            yield from (*entry.keys, *entry.secondary_keys, entry.content)

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, value: Any) -> Any:
        return non_blank(value, ALIASES) if isinstance(value, dict) else value

    @field_validator("facts", mode="before")
    @classmethod
    def _read_facts(cls, value: Any) -> Any:
        return as_list(value, r"[\r\n]")

    @field_validator("lore", "greetings", "examples", mode="before")
    @classmethod
    def _read_list(cls, value: Any) -> Any:
        return as_list(value)

    @field_validator("temperament", mode="before")
    @classmethod
    def _read_temperament(cls, value: Any) -> Any:
        names = as_list(value, r"[\s,;]+")
        return read_temperament(names) if isinstance(names, list) else value

    @field_validator("system_prompt", "post_history_instructions", mode="before")
    @classmethod
    def _read_instructions(cls, value: Any) -> Any:
        # In a card, {{original}} asks to keep the application's own instructions. Mien's always stay.
        return _ORIGINAL.sub("", value) if isinstance(value, str) else value

    @field_validator("length", mode="before")
    @classmethod
    def _read_length(cls, value: Any) -> Any:
        return value.strip().lower() if isinstance(value, str) else value

    def model_post_init(self, context: Any) -> None:
        """Check the size of the whole."""
        texts = list(self._texts())
        if len(texts) > MAX_ITEMS:
            raise PersonaError(
                f"A persona can have at most {MAX_ITEMS:,} facts, greetings, examples, lore entries and keys."
            )
        if sum(map(len, texts)) > MAX_CHARACTERS:
            raise PersonaError(f"A persona can have at most {MAX_CHARACTERS:,} characters of text.")


def _has_word(text: str, word: str) -> bool:
    # A pattern for each key would be simpler, but a large lorebook overflows the cache of compiled patterns.
    start = text.find(word)
    while start >= 0 and (_INSIDE_WORD.match(text, start) or _INSIDE_WORD.match(text, start + len(word))):
        start = text.find(word, start + 1)
    return start >= 0

"""Background that reaches the model only when the conversation touches it."""

import re
import unicodedata
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from personas.fields import Line, Passage, filled, listed

_AsList = BeforeValidator(lambda value: listed(value, ","))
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
        return filled(value, {"key": "keys"}) if isinstance(value, dict) else value

    def matches(self, text: str) -> bool:
        """Tell whether the text calls for this entry, by whole words. One without keys always applies."""
        text = self._comparable(text)
        groups = (keys for keys in (self.keys, self.secondary_keys) if keys)
        return all(any(_has_word(text, self._comparable(key)) for key in keys) for keys in groups)

    def _comparable(self, text: str) -> str:
        text = unicodedata.normalize("NFC", text).replace("’", "'").replace("\n", " ")
        return text if self.case_sensitive else text.casefold()


def _has_word(text: str, word: str) -> bool:
    # A pattern for each key would be simpler, but a large lorebook overflows the cache of compiled patterns.
    start = text.find(word)
    while start >= 0 and (_INSIDE_WORD.match(text, start) or _INSIDE_WORD.match(text, start + len(word))):
        start = text.find(word, start + 1)
    return start >= 0

"""Field types that take values as people write them."""

import re
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator, StringConstraints

from personas.errors import PersonaError

MAX_NAME = 80
MAX_ITEMS = 10_000
MAX_PASSAGE = 20_000

# Terminal escapes, direction overrides, stray byte-order marks and halves of surrogate pairs.
_CONTROLS = re.compile(
    "\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u200b\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff]"
)


def one_line(text: str) -> str:
    """Remove control characters, and make each run of white space one space."""
    return " ".join(_CONTROLS.sub("", text).split())


def paragraphs(text: str) -> str:
    """Remove control characters and outer white space, and keep the line breaks."""
    return "\n".join(line.rstrip() for line in _CONTROLS.sub("", text).splitlines()).strip()


def is_blank(value: Any) -> bool:
    """Tell whether a value says nothing, and so counts as missing."""
    return not one_line(value) if isinstance(value, str) else value in (None, [], {})


def non_blank(fields: Mapping[Any, Any], aliases: Mapping[str, str] | None = None) -> dict[str, Any]:
    """Keep the fields that have a value, under their usual names in lower case."""
    if len(fields) > MAX_ITEMS:
        raise PersonaError(f"There are over {MAX_ITEMS:,} fields.")
    found: dict[str, Any] = {}
    for key, value in fields.items():
        name = one_line(str(key)).lower()
        name = (aliases or {}).get(name, name)
        if not is_blank(value) and found.setdefault(name, value) is not value:
            raise PersonaError(f"The field {name[:40]!r} is given twice.")
    return found


def as_list(value: Any, separator: str | None = None) -> Any:
    """Read one value as a list, split at the separator pattern, and drop a list's blank entries."""
    if isinstance(value, str) and separator:
        value = re.split(separator, value, maxsplit=MAX_ITEMS)
    elif isinstance(value, str | dict):
        value = [value]
    if not isinstance(value, list | tuple):
        return value
    if len(value) > MAX_ITEMS:
        raise PersonaError(f"A list has over {MAX_ITEMS:,} items.")
    return [item for item in value if not is_blank(item)]


_AsLine = BeforeValidator(lambda value: one_line(value) if isinstance(value, str) else value)
_AsParagraphs = BeforeValidator(lambda value: paragraphs(value) if isinstance(value, str) else value)

Name = Annotated[str, StringConstraints(min_length=1, max_length=MAX_NAME), _AsLine]
Line = Annotated[str, StringConstraints(min_length=1, max_length=8000), _AsLine]
Passage = Annotated[str, StringConstraints(min_length=1, max_length=MAX_PASSAGE), _AsParagraphs]
OptionalPassage = Annotated[str, StringConstraints(max_length=MAX_PASSAGE), _AsParagraphs]

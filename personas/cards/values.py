"""Reading the values of a card, whose writers agree on neither names nor types."""

from collections.abc import Mapping
from typing import Any

from personas.errors import PersonaError
from personas.fields import as_list, non_blank, paragraphs


def is_text(value: Any) -> bool:
    """Tell whether a value is a text, or a list of texts."""
    items = as_list(value)
    return isinstance(items, list) and all(isinstance(item, str) for item in items)


def texts(value: Any, name: str) -> list[str]:
    """Read a text or a list of texts."""
    if not is_text(value):
        raise PersonaError(f"{name} should be text.")
    return [paragraphs(text) for text in as_list(value)]


def fields_of(value: Any, name: str, aliases: Mapping[str, str] | None = None) -> dict[str, Any]:
    """Read an object's fields under their usual names. An alias that disagrees with its field keeps its own name."""
    if not isinstance(value, dict):
        raise PersonaError(f"{name} should be an object with fields.")
    fields = non_blank(value)
    for alias, usual in (aliases or {}).items():
        if alias in fields and fields.setdefault(usual, fields[alias]) == fields[alias]:
            del fields[alias]
    return fields


def is_on(value: Any) -> bool:
    """Read a switch."""
    return str(value).strip().lower() in ("true", "yes", "1")

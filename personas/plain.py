"""Plain text with a fact on each line."""

import re
from typing import Any

from personas.errors import PersonaError
from personas.fields import MAX_ITEMS, one_line

BULLET = re.compile(r"^(?:[-*+•–]|\d{1,3}[.)])(?: |$)")

_PERSONACHAT = re.compile(r"^(?:\d+ )?your persona: ?", re.IGNORECASE)
_FIELD = re.compile(r"(name|temperament|greeting|length(?= ?: ?(?:short|long)$)) ?: ?(.*)", re.IGNORECASE)
_YAML_LIST = re.compile(r"(?:lore|greetings|temperament):|facts: [\[|>].*")
_NOT_A_FACT = re.compile(r"#+(?: .*)?|[-=*_]{3,}|facts:", re.IGNORECASE)


def read_plain(text: str) -> dict[str, Any]:
    """Read a persona's fields. A line such as `Name: Sam` sets one, and any other line is a fact."""
    if "\0" in text:
        raise PersonaError("It isn't UTF-8 text. If it is text, save it as UTF-8.")
    lines = text.splitlines()
    if len(lines) > MAX_ITEMS:
        raise PersonaError(f"It has over {MAX_ITEMS:,} lines.")
    fields: dict[str, Any] = {"facts": []}
    for line in map(one_line, lines):
        if _YAML_LIST.fullmatch(line):
            raise PersonaError(f"The line {line!r} looks like YAML. Give the file a name that ends in .yaml.")
        if field := _FIELD.fullmatch(line):
            if fields.setdefault(field[1].lower(), field[2]) != field[2]:
                raise PersonaError(f"The field {field[1].lower()!r} is given twice.")
        elif not _NOT_A_FACT.fullmatch(line) and (fact := _PERSONACHAT.sub("", BULLET.sub("", line))):
            fields["facts"].append(fact)
    if not fields["facts"]:
        raise PersonaError("It has no facts. Write one on each line.")
    return fields

"""Reading and writing persona files."""

import io
import re
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from pydantic import ValidationError
from ruamel.yaml import YAML

from personas.archives import MAX_ARCHIVE_BYTES
from personas.cards.assets import Asset, assets
from personas.cards.chats import find_chats, read_chats
from personas.cards.containers import Container, is_archive, open_container
from personas.cards.reading import is_card, read_card
from personas.documents import decode, load_json, load_plain, load_yaml
from personas.errors import PersonaError
from personas.fields import MAX_NAME, non_blank, one_line
from personas.persona import ALIASES, Persona

SUFFIXES = (".yaml", ".yml", ".json", ".txt", ".png", ".webp", ".charx")

_MAX_UNUSED = 30
_ARCHIVE_SUFFIXES = ("", ".charx", ".zip", ".jpg", ".jpeg")
_CONTAINERS = {".png": "PNG", ".webp": "WebP", ".charx": "CHARX file"}
_JSON_START = re.compile(r'\s*\{\s*"')
_PARSERS = {".yaml": load_yaml, ".yml": load_yaml, ".json": load_json, ".txt": load_plain, ".md": load_plain}


class Imported(NamedTuple):
    """A file's persona, the parts of the file that it leaves out, and a card's picture."""

    persona: Persona
    unused: list[str]
    avatar: bytes | None = None


def read_persona(data: bytes, filename: str, name: str | None = None) -> Imported:
    """Read a file in any supported format. `name` renames the persona; one without any takes the file's."""
    path = PurePath(filename)
    try:
        found = open_file(data, filename)
        fields, unused = _fields(found.document, one_line(name or ""), path.stem[:MAX_NAME])
        listed = assets(found)
        unused += [f"{each.kind} assets" for each in listed if each.kind not in ("icon", "emotion")]
        return Imported(validate(fields), shortened(unused), found.picture or _icon(listed))
    except PersonaError as error:
        raise PersonaError(one_line(f"{path.name[:200]}: {error}")) from None


def read_file(path: Path, name: str | None = None) -> Imported:
    """Read a persona file from disk."""
    return read_persona(file_bytes(path), path.name, name)


def open_file(data: bytes, filename: str) -> Container:
    """Parse a file in any supported format."""
    suffix = PurePath(filename).suffix.lower()
    is_other_zip = is_archive(data) and suffix not in _ARCHIVE_SUFFIXES  # Such as a Word document.
    return (None if is_other_zip else open_container(data)) or Container(_parse_text(data, suffix))


def file_bytes(path: Path) -> bytes:
    """Read a file, or enough of it to tell that it is too large."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_ARCHIVE_BYTES + 1)
    except OSError as error:
        raise PersonaError(one_line(f"Can't read {path}: {error.strerror}.")) from None


def validate(fields: dict[str, Any]) -> Persona:
    """Build a persona, or say in one line which field is wrong."""
    try:
        return Persona.model_validate(fields)
    except ValidationError as error:
        cause = error.errors()[0]
        place = ", ".join(f"item {part + 1}" if isinstance(part, int) else part[:40] for part in cause["loc"])
        reason = cause["msg"].removeprefix("Value error, ").removesuffix(".").replace(" after validation", "")
        reason = reason.replace("Tuple", "List").replace("tuple", "list")
        raise PersonaError(one_line(f"{place}: {reason}." if place else f"{reason}.")) from None


def with_lore(persona: Persona, source: Persona) -> Persona:
    """Add the lore of a lorebook, or of another persona, to a persona's own."""
    if not source.lore:
        raise PersonaError("That file has no lore.")
    return validate(dict(persona) | {"lore": list(dict.fromkeys(persona.lore + source.lore))})


def to_yaml(persona: Persona) -> str:
    """Write a persona in Mien's own format, leaving out the defaults."""
    yaml, text = YAML(), io.StringIO()
    yaml.width = 2**30  # A fact stays on one line.
    yaml.indent(sequence=4, offset=2)
    yaml.dump(persona.model_dump(mode="json", exclude_defaults=True), text)
    return text.getvalue()


def _parse_text(data: bytes, suffix: str) -> Any:
    if suffix in _CONTAINERS:
        raise PersonaError(f"It isn't a {_CONTAINERS[suffix]}, despite its name. Download the original card.")
    if suffix and suffix not in _PARSERS:
        raise PersonaError(f"Mien reads personas from these kinds of file: {', '.join(SUFFIXES)}.")
    text = decode(data)
    if not text.strip():
        raise PersonaError("It is empty.")
    parse = _PARSERS.get(suffix, load_plain)
    if parse is load_plain and _JSON_START.match(text):  # Notepad saves card.json as card.json.txt.
        parse = load_json
    return _with_examples(parse(text)) if parse is load_plain else parse(text)


def _with_examples(fields: dict[str, Any]) -> dict[str, Any]:
    """Move any chat among the lines of a plain text to the examples."""
    chats = find_chats("\n".join(fields["facts"]), [fields.get("name", "")])
    return fields | {"facts": chats.rest, "examples": chats.examples} if chats.examples else fields


def _fields(document: Any, new_name: str, default_name: str) -> tuple[dict[str, Any], list[str]]:
    if not isinstance(document, dict):
        raise PersonaError("It should hold one persona, with a name and facts. A bare list of facts goes in a .txt.")
    if is_card(document):
        fields, unused = read_card(document, new_name, default_name)
    else:
        given = non_blank(document, ALIASES)
        fields = {name: value for name, value in given.items() if name in Persona.model_fields}
        unused = [name for name in given if name not in fields]
        if "facts" not in fields and (unused or not fields):
            others = f", only {', '.join(shortened(unused))}" if unused else ""
            raise PersonaError(f"It has no facts or card description{others}.")
        if isinstance(chat := fields.get("examples"), str):
            fields["examples"] = read_chats(chat, [str(fields.get("name", ""))[:MAX_NAME]]).examples or chat
    for name in ("facts", "greetings"):
        if isinstance(fields.get(name), list):
            fields[name] = [_as_typed(item) for item in fields[name]]
    return {**fields, "name": new_name or fields.get("name", default_name)}, unused


def _icon(listed: list[Asset]) -> bytes | None:
    icons = sorted((each for each in listed if each.kind == "icon"), key=lambda each: each.name != "main")
    return next((each.read() for each in icons if each.read), None)


def _as_typed(item: Any) -> Any:
    """Undo YAML's reading of `- My motto: never give up` as a mapping."""
    if isinstance(item, dict) and len(item) == 1:
        [(label, text)] = item.items()
        return f"{label}: {text}" if isinstance(text, str) else item
    return item


def shortened(names: list[str]) -> list[str]:
    """Cut a list of names to what a message can show."""
    names = list(dict.fromkeys(one_line(name)[:50].rstrip() for name in names))
    return names if len(names) <= _MAX_UNUSED else [*names[:_MAX_UNUSED], f"{len(names) - _MAX_UNUSED} more"]

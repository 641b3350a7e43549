"""Reading and writing persona files."""

import io
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from pydantic import ValidationError
from ruamel.yaml import YAML

from personas.documents import decode, load_json, load_yaml
from personas.errors import PersonaError
from personas.fields import MAX_NAME, filled, one_line
from personas.persona import ALIASES, Persona
from personas.plain import read_plain

MAX_FILE_BYTES = 20 * 2**20
SUFFIXES = (".yaml", ".yml", ".json", ".txt", ".png")


class Imported(NamedTuple):
    """A file's persona, the parts of the file that it leaves out, and a PNG card's picture."""

    persona: Persona
    unused: list[str]
    avatar: bytes | None = None


def read_persona(data: bytes, filename: str) -> Imported:
    """Read a file in any supported format. A persona without a name takes the file's."""
    path = PurePath(filename)
    if len(data) > MAX_FILE_BYTES:
        raise PersonaError("Too large.")
    text = decode(data)
    reader = {".json": load_json, ".txt": read_plain}.get(path.suffix.lower(), load_yaml)
    return Imported(Persona.model_validate({"name": path.stem, **reader(text)}), [])


def read_file(path: Path) -> Imported:
    """Read a persona file from disk."""
    return read_persona(path.read_bytes(), path.name)


def to_yaml(persona: Persona) -> str:
    """Write a persona in Mien's own format, leaving out the defaults."""
    yaml, text = YAML(), io.StringIO()
    yaml.width = 2**30  # A fact stays on one line.
    yaml.indent(sequence=4, offset=2)
    yaml.dump(persona.model_dump(mode="json", exclude_defaults=True), text)
    return text.getvalue()

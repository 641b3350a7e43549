"""A persona as it is saved: in a Discord server's own rows, or else in the library that all servers share."""

import asyncio
from dataclasses import dataclass

from db.database import Database
from db.review import personas
from db.review.notes import digest
from personas.errors import PersonaError
from personas.files import read_persona
from personas.folder import name_key
from personas.library import Library
from personas.persona import Persona


@dataclass(frozen=True)
class SavedPersona:
    """`owner` is the server that made it, if one did. A bundled persona has no `saved_at`."""

    persona: Persona
    owner: int | None
    saved_at: float | None

    @property
    def version(self) -> str:
        return digest(self.persona.model_dump(mode="json", exclude_defaults=True))


async def find(database: Database, library: Library, name: str, server_id: int | None) -> SavedPersona:
    """Find the persona that a server means by a name, as the bot does."""
    if server_id is not None and (own := await personas.own(database, server_id, name)):
        return SavedPersona(await asyncio.to_thread(Persona.model_validate, own.definition), server_id, own.saved_at)
    return await asyncio.to_thread(in_library, library, name)


def in_library(library: Library, name: str) -> SavedPersona:
    """Find a shared persona."""
    persona, file = library.get(name), library.own().entries.get(name_key(name))
    return SavedPersona(persona, None, file.path.stat().st_mtime if file else None)


def read_edit(text: str, saved: SavedPersona) -> Persona:
    """Read the editor's text, and refuse what saving would silently drop or orphan."""
    edited, unused, *_ = read_persona(text.encode(errors="replace"), f"{saved.persona.name.replace('/', ' ')}.yaml")
    if unused:
        raise PersonaError(f"A persona has no field named {', '.join(unused)}. Correct or remove it.")
    if edited.name != saved.persona.name:
        raise PersonaError(f"Keep the name {saved.persona.name}: channels and ratings refer to it.")
    return edited


async def replace(database: Database, library: Library, saved: SavedPersona, edited: Persona) -> bool:
    """Save an edit, unless the persona has changed since it was read. The bot uses it from its next message."""
    if saved.owner is None:
        return await asyncio.to_thread(library.update, saved.persona, edited)
    definition = edited.model_dump(mode="json", exclude_defaults=True)
    return await personas.replace(database, saved.owner, definition, saved.saved_at)

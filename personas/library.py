"""The bundled personas and the owner's folder, by name."""

import os
import re
import shutil
import threading
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from personas.avatars.folder import AvatarFolder
from personas.errors import PersonaError
from personas.files import SUFFIXES, read_file, read_persona, to_yaml
from personas.folder import Folder, FolderContents, file_stem, name_key, write_whole
from personas.persona import Persona

DEFAULT_PERSONA = "Nell"

_NAMES_IN_ERROR = 30
_saving = threading.Lock()
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(?:com|lpt)\d")


class Library:
    """Personas by name, in any letter case. One of the owner's hides a bundled one of the same name."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = Folder(folder) if folder else None
        self.avatars = AvatarFolder(folder and folder / "avatars")

    def names(self) -> list[str]:
        """List the names of `personas`."""
        return [persona.name for persona in self.personas()]

    def personas(self) -> list[Persona]:
        """List every persona that can be used, in alphabetical order."""
        own = self.own()
        bundled = {key: entry for key, entry in _bundled().entries.items() if key not in own.broken}
        return [entry.persona for _, entry in sorted((bundled | own.entries).items())]

    def own(self) -> FolderContents:
        """Give what the owner's folder holds now."""
        return self._folder.read() if self._folder else FolderContents()

    def get(self, name: str) -> Persona:
        """Find a persona by name. The name is never used as a path."""
        if persona := self.own().find(name) or _bundled().find(name):
            return persona
        names = self.names()
        choices = ", ".join(names[:_NAMES_IN_ERROR]) + (" and more" if len(names) > _NAMES_IN_ERROR else "")
        raise PersonaError(f"Unknown persona {name[:80]!r}. Choose one of: {choices}.")

    def resolve(self, name_or_file: str | Path) -> Persona:
        """Find a persona by name or read it from a file. This is for the owner's own input only."""
        path = self.file_meant(name_or_file)
        if path:
            return read_file(path).persona
        try:
            return self.get(str(name_or_file))
        except PersonaError as error:
            advice = "For one made in Discord, use /persona export there, and give that file."
            raise PersonaError(f"{error} {advice}") from None

    def file_meant(self, name_or_file: str | Path) -> Path | None:
        """Give the file that the owner's input stands for, or None if it is a name."""
        text = str(name_or_file)
        if name_key(text) in map(name_key, self.names()):
            return None
        path = Path(os.path.expanduser(text))  # noqa: PTH111  # Path's own raises for an unknown user.
        is_file = path.suffix.lower() in SUFFIXES or len(path.parts) > 1 or os.path.isfile(path)  # noqa: PTH113
        return path if is_file else None

    def add(self, persona: Persona, *, replace: bool = False) -> Path:
        """Save a persona in the owner's folder. Taking a different persona's name needs `replace`."""
        if not self._folder:
            raise PersonaError("This library has no folder to save personas in.")
        key = name_key(persona.name)
        own = self.own().entries.get(key)
        if own and own.persona == persona:
            return own.path
        taken = own or _bundled().entries.get(key)
        if taken and taken.persona != persona and not replace:
            raise PersonaError(
                f"A different persona is already named {taken.persona.name}. Use --name NEW_NAME, or --replace."
            )
        in_place = own and own.path.suffix.lower() in (".yaml", ".yml")
        path = own.path if own and in_place else _free_path(self._folder.path, key)
        try:
            _write(path, persona)
            if own and not in_place:
                own.path.rename(_free_path(own.path.parent, own.path.name, ".replaced"))
        except OSError as error:
            raise PersonaError(f"Can't save to {path}: {error.strerror}.") from None
        return path

    def update(self, old: Persona, edited: Persona) -> bool:
        """Save an edit, and keep a copy of the file, unless the persona is no longer `old`."""
        with _saving:
            if self.get(old.name) != old:
                return False
            file = self.own().entries.get(name_key(old.name))
            if file and file.path.suffix.lower() in (
                ".yaml",
                ".yml",
            ):  # It is rewritten in place, without its comments.
                try:
                    shutil.copy2(file.path, f"{file.path}.{datetime.now(UTC):%Y%m%d-%H%M%S-%f}.replaced")
                except OSError as error:
                    raise PersonaError(f"Can't save in {file.path.parent}: {error.strerror}.") from None
            self.add(edited, replace=True)
        return True


@cache
def _bundled() -> FolderContents:
    return Folder(Path(__file__).with_name("bundled")).read()


def _free_path(folder: Path, name: str, suffix: str = ".yaml") -> Path:
    """Choose an unused file name that every system allows."""
    stem = file_stem(name)
    path, number = folder / f"{stem}{suffix}", 1
    while os.path.lexists(path) or _WINDOWS_DEVICE.fullmatch(path.stem):
        number += 1
        path = folder / f"{stem}-{number}{suffix}"
    return path


def _write(path: Path, persona: Persona) -> None:
    data = to_yaml(persona).encode()
    read_persona(data, path.name)  # Escapes can take a persona that fits in JSON past YAML's limits.
    write_whole(path, data, home=path.parent.parent)

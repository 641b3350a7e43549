"""A folder of persona files, each read again only when it changes."""

import os
import re
import tempfile
import threading
import time
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from personas.errors import PersonaError
from personas.fields import one_line
from personas.files import SUFFIXES, read_file
from personas.persona import Persona

# File times advance in ticks, so a file this fresh could change again and keep its time.
_CLOCK_TICK_NS = 20_000_000


def name_key(name: str) -> str:
    """Give the form in which names are compared."""
    return unicodedata.normalize("NFKC", one_line(name)).casefold()


def file_stem(name: str) -> str:
    """Give the part of a name that any system takes in a file's."""
    return "-".join(re.findall(r"\w+", name))[:50] or "persona"


def write_whole(path: Path, data: bytes, home: Path) -> None:
    """Write the whole file or none of it, since a running server may read it at any moment."""
    home.mkdir(mode=0o700, parents=True, exist_ok=True)  # Mien's home also holds the chats.
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as scratch:
        draft = Path(scratch, path.name)
        draft.write_bytes(data)
        draft.replace(path)


class PersonaFile(NamedTuple):
    """A persona and its file."""

    persona: Persona
    path: Path


@dataclass
class FolderContents:
    """What a folder held at one moment. `broken` has the errors of unreadable files, by the file's stem."""

    entries: dict[str, PersonaFile] = field(default_factory=dict)
    broken: dict[str, str] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)

    def find(self, name: str) -> Persona | None:
        """Look a persona up, and say what is wrong if its file can't be read."""
        key = name_key(name)
        if key in self.entries:
            return self.entries[key].persona
        if key in self.broken:
            raise PersonaError(self.broken[key])
        return None


class Folder:
    """Reads a folder of personas, at one directory listing a call while nothing changes. Threads can share it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.Lock()
        self._stamps: dict[str, object] = {}
        self._files: dict[str, Persona | str] = {}
        self._contents = FolderContents()

    def read(self) -> FolderContents:
        """Give the folder's personas and problems as they are now."""
        with self._lock:
            try:
                stamps = self._list()
            except FileNotFoundError:
                stamps = {}
            except OSError as error:
                return FolderContents(problems=[f"Can't open {self.path}: {error.strerror}."])
            if stamps != self._stamps:
                self._files = {name: self._load(name, stamps[name]) for name in sorted(stamps)}
                self._stamps, self._contents = stamps, self._arrange()
            return self._contents

    def _list(self) -> dict[str, object]:
        stamps: dict[str, object] = {}
        now = time.time_ns()
        with os.scandir(self.path) as files:
            for file in files:
                with suppress(OSError):  # It was deleted meanwhile.
                    if file.name.lower().endswith(SUFFIXES) and not file.name.startswith(".") and file.is_file():
                        stat = file.stat()
                        fresh = abs(now - stat.st_mtime_ns) < _CLOCK_TICK_NS
                        stamps[file.name] = object() if fresh else (stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size)
        return stamps

    def _load(self, name: str, stamp: object) -> Persona | str:
        if self._stamps.get(name) == stamp:
            return self._files[name]
        try:
            return read_file(self.path / name).persona
        except PersonaError as error:
            return str(error)

    def _arrange(self) -> FolderContents:
        contents = FolderContents()
        # By stem, so that sam.yaml comes before "sam copy.yaml".
        for path in sorted((self.path / name for name in self._files), key=lambda path: path.stem):
            found = self._files[path.name]
            if isinstance(found, str):
                contents.broken[name_key(path.stem)] = found
                contents.problems.append(found)
            elif (first := contents.entries.setdefault(name_key(found.name), PersonaFile(found, path))).path != path:
                contents.problems.append(one_line(f"{path.name}: {first.path.name} already has the name {found.name}."))
        return contents

"""The avatars of the owner's personas, which every server shares."""

import os
import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from personas.emotion import Emotion
from personas.errors import PersonaError
from personas.folder import file_stem, name_key, write_whole

_FILES = {f"{emotion}.png": emotion for emotion in Emotion}


class AvatarFolder:
    """Keeps a folder for each persona, with a PNG for each emotion. Without a path, it has none."""

    def __init__(self, path: Path | None) -> None:
        self._path = path

    def versions(self, name: str) -> dict[Emotion, float]:
        """Tell which emotions a persona has a picture for, and when each was saved."""
        with suppress(OSError, PersonaError), os.scandir(self._folder(name)) as files:
            return {_FILES[file.name]: file.stat().st_mtime for file in files if file.name in _FILES}
        return {}

    def read(self, name: str, emotion: Emotion) -> bytes | None:
        """Give one picture, if it is there."""
        with suppress(OSError, PersonaError):
            return (self._folder(name) / f"{emotion}.png").read_bytes()
        return None

    def save(self, name: str, pictures: Mapping[Emotion, bytes], *, replace: bool = False) -> None:
        """Add pictures. With `replace`, the others go, but for the neutral one."""
        folder = self._folder(name)
        try:
            for emotion, picture in pictures.items():
                write_whole(folder / f"{emotion}.png", picture, home=folder.parents[2])
            for emotion in self.versions(name).keys() - {Emotion.NEUTRAL, *pictures} if replace else ():
                (folder / f"{emotion}.png").unlink()
        except OSError as error:
            raise PersonaError(f"Can't save to {folder}: {error.strerror}.") from None

    def _folder(self, name: str) -> Path:
        if not self._path:
            raise PersonaError("This library has no folder to save avatars in.")
        key = name_key(name)
        return self._path / f"{file_stem(key)}-{zlib.crc32(key.encode()):08x}"  # Two names can share a stem.

"""Finding the picture for each emotion in an expression pack: a zip file, a folder, a card or one picture."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from personas.archives import MAX_MEMBERS, Archive
from personas.avatars.labels import emotion_named
from personas.cards.assets import assets
from personas.cards.containers import CARD_IN_CHARX, archive_files, is_archive
from personas.emotion import Emotion
from personas.errors import PersonaError
from personas.files import file_bytes, open_file

PICTURES = (".png", ".jpg", ".jpeg", ".webp", ".gif")

Read = Callable[[], bytes]


class Pack(NamedTuple):
    """For each emotion, its picture's name and a way to read it; and the pictures that go unused."""

    pictures: dict[Emotion, tuple[str, Read]]
    unused: list[str]


def card_pack(data: bytes, filename: str) -> Pack:
    """Find the emotions among a card's assets. Any other persona file has none."""
    listed = [each for each in assets(open_file(data, filename)) if each.kind == "emotion"]
    pack = _choose((each.name, each.read) for each in listed if each.read)
    return pack._replace(unused=["linked emotion pictures"] * any(not each.read for each in listed) + pack.unused)


def read_pack(data: bytes, filename: str) -> Pack:
    """Read a zip file of pictures, a card, or one picture that is named for its emotion."""
    if is_archive(data):
        files = archive_files(Archive(data))
        return card_pack(data, "card.charx") if CARD_IN_CHARX in files else _of_files(files)
    with suppress(PersonaError):
        if (pack := card_pack(data, filename)).pictures or pack.unused:
            return pack
    return _of_files({filename: lambda: data})


def pack_at(path: Path) -> Pack:
    """Read a pack from a file or a folder."""
    if not path.is_dir():
        return read_pack(file_bytes(path), path.name)
    try:
        files = list(islice(path.iterdir(), MAX_MEMBERS + 1))
    except OSError as error:
        raise PersonaError(f"Can't open {path}: {error.strerror}.") from None
    if len(files) > MAX_MEMBERS:
        raise PersonaError(f"The folder holds over {MAX_MEMBERS:,} files.")
    return _of_files({file.name: partial(file_bytes, file) for file in files if file.is_file()})


def _of_files(files: dict[str, Read]) -> Pack:
    """Take the pictures, but not the hidden ones that macOS adds. Those in subfolders, such as costumes, come last."""
    paths = [(PurePosixPath(name.replace("\\", "/")), read) for name, read in files.items()]
    paths.sort(key=lambda each: (len(each[0].parts), len(each[0].name), each[0]))
    return _choose((path.stem, read) for path, read in paths if path.suffix.lower() in PICTURES and path.name[0] != ".")


def _choose(named: Iterable[tuple[str, Read]]) -> Pack:
    pack = Pack({}, [])
    found = [(emotion_named(name), name, read) for name, read in named]
    for fit, name, read in sorted(found, key=lambda each: each[0][1] if each[0] else -1):
        if fit and fit[0] not in pack.pictures:
            pack.pictures[fit[0]] = name, read
        else:
            pack.unused.append(name)
    return pack

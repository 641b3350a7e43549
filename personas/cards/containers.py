"""The files that carry a card beside its pictures: PNG, WebP, JPEG and CHARX."""

import base64
import io
import zipfile
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from personas import archives
from personas.archives import Archive
from personas.cards import exif, png
from personas.documents import MAX_TEXT_BYTES, decode, load_json
from personas.errors import PersonaError

MAX_FILE_BYTES = 20 * 2**20
CARD_IN_CHARX = "card.json"


class Container(NamedTuple):
    """A file's document, the picture that it is kept in, and a way to each of the other files that it holds."""

    document: Any
    picture: bytes | None = None
    files: dict[str, Callable[[], bytes]] = {}  # noqa: RUF012  # It is only read.


def is_archive(data: bytes) -> bool:
    """Tell a zip file, also where RisuAI has put a JPEG before it."""
    after_jpeg = data.startswith(b"\xff\xd8") and zipfile.is_zipfile(io.BytesIO(data))
    return after_jpeg or data.startswith(archives.SIGNATURE)


def archive_files(archive: Archive) -> dict[str, Callable[[], bytes]]:
    """Give a way to read each member."""
    return {name: partial(archive.read, name, MAX_FILE_BYTES) for name in archive.names}


def open_container(data: bytes) -> Container | None:
    """Find the card by what the file is, whatever its name. Anything else, such as text, gives None."""
    if is_archive(data):
        archive = Archive(data)
        if CARD_IN_CHARX not in archive.names:
            raise PersonaError(f"It has no {CARD_IN_CHARX}. Add an expression pack with `persona avatars`.")
        return Container(load_json(decode(archive.read(CARD_IN_CHARX, MAX_TEXT_BYTES))), None, archive_files(archive))
    if len(data) > MAX_FILE_BYTES:
        raise PersonaError(f"It is larger than {MAX_FILE_BYTES // 2**20} MiB.")
    if data.startswith(png.SIGNATURE):
        card, picture, held = png.split_png(data)
        return Container(load_json(decode(card)), picture, {name: partial(from_base64, held[name]) for name in held})
    if exif.SIGNATURES.match(data):
        return Container(load_json(decode(exif.exif_card(data))), data)
    return None


def from_base64(text: bytes) -> bytes:
    """Decode an asset that a card holds as text."""
    try:
        return base64.b64decode(text + b"==")
    except ValueError:
        raise PersonaError("A picture in the card is damaged: it isn't valid base64.") from None

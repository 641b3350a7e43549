"""The card inside a PNG picture."""

import base64
import struct
import zlib
from collections.abc import Iterator

from personas.documents import MAX_TEXT_BYTES
from personas.errors import PersonaError

SIGNATURE = b"\x89PNG\r\n\x1a\n"
MAX_CHUNKS = 100_000

_TEXT_KINDS = (b"tEXt", b"zTXt", b"iTXt")
_MAX_BASE64_BYTES = MAX_TEXT_BYTES * 3 // 2  # Base64 adds a third, and perhaps line breaks.


def split_png(data: bytes) -> tuple[bytes, bytes]:
    """Give the card's JSON, and the picture without its text, which a public avatar shouldn't carry."""
    picture = [SIGNATURE]
    texts: dict[bytes, tuple[bytes, bytes]] = {}
    for kind, chunk in _chunks(data):
        if kind in _TEXT_KINDS:
            keyword, _, body = chunk[8:-4].partition(b"\0")
            texts[keyword.lower()] = (kind, body)
        else:
            picture.append(chunk)
    card = texts.get(b"ccv3") or texts.get(b"chara")
    if not card:
        raise PersonaError("This picture holds no character card. Editors and chat apps strip it; use the original.")
    try:
        return _card_json(*card), b"".join(picture)
    except PersonaError:
        raise
    except (ValueError, zlib.error):
        raise PersonaError("The card in this picture is damaged: it isn't valid base64 or zlib data.") from None


def _chunks(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Walk the whole file, since the card often comes after the pixels."""
    start = len(SIGNATURE)
    for _ in range(MAX_CHUNKS):
        length, kind = struct.unpack(">I4s", data[start : start + 8].ljust(8))
        end = start + length + 12
        if end > len(data):
            raise PersonaError("The PNG is cut short. Download it again.")
        yield kind, data[start:end]
        if kind == b"IEND":
            return
        start = end
    raise PersonaError(f"The PNG has over {MAX_CHUNKS:,} chunks.")


def _card_json(kind: bytes, body: bytes) -> bytes:
    if kind == b"zTXt":
        body = _inflate(body[1:])
    elif kind == b"iTXt":
        _language, _title, text = body[2:].split(b"\0", 2)
        body = _inflate(text) if body[0] else text
    # Some writers leave out the padding, and surplus padding does no harm.
    return base64.b64decode(body + b"==", altchars=b"-_")


def _inflate(data: bytes) -> bytes:
    text = zlib.decompressobj().decompress(data, _MAX_BASE64_BYTES)
    if len(text) == _MAX_BASE64_BYTES:
        raise PersonaError(f"The card in this picture unpacks to over {MAX_TEXT_BYTES // 2**20} MiB.")
    return text

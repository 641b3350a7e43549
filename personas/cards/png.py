"""The card inside a PNG picture. Its pixels are never decoded, so a picture of any size costs nothing."""

import base64
import io
import struct
from contextlib import suppress

from PIL import PngImagePlugin

from personas.documents import MAX_TEXT_BYTES
from personas.errors import PersonaError

SIGNATURE = b"\x89PNG\r\n\x1a\n"
MAX_CHUNKS = 100_000
NO_CARD = "This picture holds no character card. Editors and chat apps strip it; use the original."

_ASSET = b"chara-ext-asset_"

PngImagePlugin.MAX_TEXT_CHUNK = MAX_TEXT_BYTES * 3 // 2  # Base64 adds a third, and perhaps line breaks.


def split_png(data: bytes) -> tuple[bytes, bytes, dict[str, bytes]]:
    """Give the card's JSON, the picture without its text, which a public avatar shouldn't carry, and the assets."""
    file, picture, texts, assets = io.BytesIO(data), [SIGNATURE], {}, {}
    stream, end = PngImagePlugin.ChunkStream(file), len(SIGNATURE)
    for _ in range(MAX_CHUNKS):  # To the end, since the card often comes after the pixels.
        begin = file.seek(end)
        try:
            kind, start, length = stream.read()
        except (SyntaxError, struct.error):
            kind, start, length = b"", len(data), 0
        if (end := start + length + 4) > len(data):
            raise PersonaError("The PNG is cut short or damaged. Download it again.")
        if kind in (b"tEXt", b"zTXt", b"iTXt"):
            body = data[start : start + length]
            keyword, _, text = body.partition(b"\0")
            texts[keyword.lower()] = kind, body
            if keyword.startswith(_ASSET):
                assets[keyword.removeprefix(_ASSET).lstrip(b":").decode("latin-1")] = text
        else:
            picture.append(data[begin:end])
        if kind == b"IEND":
            break
    else:
        raise PersonaError(f"The PNG has over {MAX_CHUNKS:,} chunks.")
    if not (card := texts.get(b"ccv3") or texts.get(b"chara")):
        raise PersonaError(NO_CARD)
    return _card_json(*card), b"".join(picture), assets


def _card_json(kind: bytes, body: bytes) -> bytes:
    stream = PngImagePlugin.PngStream(io.BytesIO(body))
    try:
        with suppress(SyntaxError):  # An unknown compression leaves no text.
            stream.call(kind, 0, len(body))
    except ValueError:
        raise PersonaError(f"The card in this picture unpacks to over {MAX_TEXT_BYTES // 2**20} MiB.") from None
    with suppress(ValueError):
        # Some writers leave out the padding, and surplus padding does no harm.
        if card := base64.b64decode("".join(stream.im_text.values()).encode() + b"==", altchars=b"-_"):
            return card
    raise PersonaError("The card in this picture is damaged: it isn't valid base64 or zlib data.")

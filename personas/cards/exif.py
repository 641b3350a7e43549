"""The card inside a WebP or JPEG picture, where TavernAI keeps it as the EXIF comment."""

import io
import re
import struct
import warnings

from PIL import ExifTags, Image

from personas.cards.png import NO_CARD
from personas.errors import PersonaError

SIGNATURES = re.compile(rb"RIFF....WEBP|\xff\xd8\xff", re.DOTALL)

_ENCODING = re.compile(rb"\A(?:ASCII\0{3}|\0{8})")


def exif_card(data: bytes) -> bytes:
    """Give the card's JSON, which may be written as a list of its bytes."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data), formats=("WEBP", "JPEG")) as image:
            exif = image.getexif()
            comment = (dict(exif) | exif.get_ifd(ExifTags.IFD.Exif)).get(ExifTags.Base.UserComment)
    except (OSError, ValueError, SyntaxError, struct.error, Image.DecompressionBombError):
        raise PersonaError("The picture is cut short or damaged. Download it again.") from None
    comment = comment.encode() if isinstance(comment, str) else comment
    card = _ENCODING.sub(b"", comment).strip(b"\0 \n") if isinstance(comment, bytes) else b""
    if card.startswith(b"123,"):
        try:
            return bytes(int(number[0]) for number in re.finditer(rb"[^,]+", card))
        except ValueError:
            raise PersonaError("The card in this picture is damaged.") from None
    if not card.startswith(b"{"):
        raise PersonaError(NO_CARD)
    return card

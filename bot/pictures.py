"""Making an uploaded picture small, whatever its format."""

import io

from PIL import Image, ImageOps

from bot.errors import Refusal

MAX_BYTES, MAX_PIXELS = 20 * 2**20, 50_000_000
AVATAR_SIDE = 384


def shrunk(data: bytes, side: int, kind: str) -> bytes:
    """Give a picture as a PNG or a JPEG that fits a square, without what its camera noted."""
    try:
        with Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "WEBP", "GIF")) as image:
            if image.width * image.height > MAX_PIXELS:
                raise Refusal(f"That picture has over {MAX_PIXELS:,} pixels.")
            image.thumbnail((side, side))
            small, file = ImageOps.exif_transpose(image).convert("RGBA" if kind == "PNG" else "RGB"), io.BytesIO()
    except OSError, ValueError, SyntaxError, Image.DecompressionBombError:
        raise Refusal("That file isn't a whole PNG, JPEG, WebP or GIF picture.") from None
    small.info.clear()
    small.save(file, kind)
    return file.getvalue()


def card_avatar(picture: bytes) -> bytes | None:
    """Give a card's picture at a size worth storing and without the card, or nothing if it can't be read."""
    try:
        return shrunk(picture, AVATAR_SIDE, "PNG")
    except Refusal:
        return None

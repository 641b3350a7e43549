"""Making an uploaded picture small, whatever its format."""

import io

from PIL import Image, ImageOps

from bot.errors import Refusal

MAX_BYTES, MAX_PIXELS = 20 * 2**20, 50_000_000


def shrunk(data: bytes, side: int, kind: str, max_pixels: int = MAX_PIXELS) -> bytes:
    """Give a picture as a PNG or a JPEG that fits a square, without what its camera noted."""
    try:
        with Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "WEBP", "GIF")) as image:
            if image.width * image.height > max_pixels:
                raise Refusal(f"That picture has over {max_pixels:,} pixels.")
            image.thumbnail((side, side))
            small, file = ImageOps.exif_transpose(image).convert("RGBA" if kind == "PNG" else "RGB"), io.BytesIO()
    except OSError, ValueError, SyntaxError, Image.DecompressionBombError:
        raise Refusal("That file isn't a whole PNG, JPEG, WebP or GIF picture.") from None
    small.info.clear()
    small.save(file, kind)
    return file.getvalue()

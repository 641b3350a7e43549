"""Character cards, and the files that carry them."""

import base64
import io
import json
import struct
import zipfile
import zlib

from PIL import ExifTags, Image, ImageColor


def card(version=2, **fields):
    """Build a card, with the given fields in place of the usual ones."""
    data = {
        "name": "Brindle",
        "description": "{{char}} keeps the lighthouse on Gull Rock. She has known {{user}} for years.",
        "personality": "dry, patient, brave",
        "scenario": "A storm has stranded <USER> at the lighthouse.",
        "first_mes": "Get inside, {{user}}!",
        **fields,
    }
    return data if version == 1 else {"spec": f"chara_card_v{version}", "spec_version": f"{version}.0", "data": data}


def chunk(kind, body):
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def card_chunk(document, kind=b"tEXt", keyword=b"chara", *, compressed=False):
    text = base64.b64encode(json.dumps(document, ensure_ascii=False).encode())
    bodies = {
        b"tEXt": text,
        b"zTXt": b"\0" + zlib.compress(text),
        b"iTXt": b"\1\0en\0\0" + zlib.compress(text) if compressed else b"\0\0\0\0" + text,
    }
    return chunk(kind, keyword + b"\0" + bodies[kind])


def png(*chunks):
    """Build a picture of one pixel, with the chunks after its pixel data."""
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", 1, 1, 8, 0, 0, 0, 0))
    pixels = chunk(b"IDAT", zlib.compress(b"\0\x80"))
    return b"\x89PNG\r\n\x1a\n" + header + pixels + b"".join(chunks) + chunk(b"IEND", b"")


def webp(document, *, as_numbers=False):
    """Build a picture with a card as its EXIF comment, as TavernAI does."""
    exif, file, text = Image.Exif(), io.BytesIO(), json.dumps(document).encode()
    exif[ExifTags.Base.UserComment] = b"ASCII\0\0\0" + (",".join(map(str, text)).encode() if as_numbers else text)
    Image.new("RGB", (2, 2)).save(file, "WEBP", exif=exif)
    return file.getvalue()


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, compression)
    return file.getvalue()


def charx(document, files=None):
    return zipped({"card.json": json.dumps(document), **(files or {})})


def sprite(colour, kind="PNG"):
    """Draw a standing figure on a clear ground. Its head has the colour, and its body is white."""
    image, file = Image.new("RGBA", (60, 120)), io.BytesIO()
    image.paste("white", (10, 20, 50, 120))
    image.paste(colour, (10, 20, 50, 60))
    image.save(file, kind, lossless=True)
    return file.getvalue()


def colour_of(picture):
    """Name the colour in the middle of a picture, or give None if it isn't one of a few."""
    image = Image.open(io.BytesIO(picture)).convert("RGB")
    names = {ImageColor.getrgb(name): name for name in ("red", "green", "blue", "grey", "white")}
    return names.get(image.getpixel((image.width // 2, image.height // 2)))

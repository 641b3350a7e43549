"""A picture for a persona that has none."""

import colorsys
import hashlib
import struct
import zlib

from personas.png import SIGNATURE

CELL = 16
CELLS = 9  # A pattern of five, and a margin that a round crop can cut.


def pattern_for(name: str) -> bytes:
    """Draw a symmetrical pattern, in a colour, that depend only on the name."""
    seed = hashlib.sha256(name.casefold().encode()).digest()
    palette = bytes(
        round(255 * part) for light in (0.4, 0.92) for part in colorsys.hls_to_rgb(seed[-1] / 255, light, 0.5)
    )

    def shade(row: int, column: int) -> int:
        from_middle = abs(column - CELLS // 2)
        return seed[3 * row + from_middle] % 2 if from_middle <= 2 and 2 <= row <= 6 else 0

    size = CELL * CELLS
    rows = (bytes([0, *(shade(row, x // CELL) for x in range(size))]) * CELL for row in range(CELLS))
    header = struct.pack(">IIBBBBB", size, size, 8, 3, 0, 0, 0)
    chunks = (b"IHDR" + header, b"PLTE" + palette, b"IDAT" + zlib.compress(b"".join(rows)), b"IEND")
    return SIGNATURE + b"".join(struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)

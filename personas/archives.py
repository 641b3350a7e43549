"""Zip files from strangers. Nothing is unpacked to disk, and only what is asked for is unpacked at all."""

import io
import zipfile
import zlib

from personas.errors import PersonaError

SIGNATURE = b"PK\x03\x04"
MAX_ARCHIVE_BYTES = 64 * 2**20
MAX_UNPACKED_BYTES = 256 * 2**20
MAX_MEMBERS = 10_000

_DIRECTORY_ENTRY = b"PK\x01\x02"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, OverflowError, NotImplementedError)
_DAMAGED = "The zip file is cut short or damaged. Download it again."


class Archive:
    """The members of a zip file, within limits."""

    def __init__(self, data: bytes) -> None:
        if len(data) > MAX_ARCHIVE_BYTES:
            raise PersonaError(f"It is larger than {MAX_ARCHIVE_BYTES // 2**20} MiB.")
        if data.count(_DIRECTORY_ENTRY) > MAX_MEMBERS:  # Opening it reads them all.
            raise PersonaError(f"It holds over {MAX_MEMBERS:,} files.")
        try:
            self._file = zipfile.ZipFile(io.BytesIO(data))
        except _DAMAGE:
            raise PersonaError(_DAMAGED) from None
        self.names = [name for name in self._file.namelist() if not name.endswith("/")]
        self._room = MAX_UNPACKED_BYTES

    def read(self, name: str, limit: int) -> bytes:
        """Unpack one member of at most `limit` bytes."""
        member = self._file.getinfo(name)
        self._room -= member.file_size
        if member.file_size > limit or self._room < 0:
            what, most = ("It", MAX_UNPACKED_BYTES) if member.file_size <= limit else (name[:80], limit)
            raise PersonaError(f"{what} unpacks to over {most // 2**20} MiB.")
        # The other methods unpack a whole block at once, whatever its size.
        if member.flag_bits & 1 or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise PersonaError("The zip file has a password or an unusual compression. Zip it again without.")
        try:
            with self._file.open(member) as file:
                return file.read(member.file_size + 1)
        except _DAMAGE:
            raise PersonaError(_DAMAGED) from None

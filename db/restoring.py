"""Putting a SQLite file's contents into the database: from a backup, or to move to PostgreSQL."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from db import backups, schema
from db.errors import DatabaseError
from db.sqlite import SqliteFile
from db.store import Store


def restore(store: Store, file: Path) -> Path | None:
    """Replace the contents, and give the backup in which the old ones are kept."""
    with _checked_copy(store, file) as copy, store.lock():
        store.require_unused()
        kept = backups.take(store, as_it_is=True) if store.has_data() else None
        store.load(copy)
    return kept


def move(store: Store, file: Path) -> None:
    """Fill an empty PostgreSQL database."""
    if isinstance(store, SqliteFile):
        raise DatabaseError("Set MIEN_DATABASE_URL to the PostgreSQL database to move to.")
    with store.lock():
        if store.has_data():
            raise DatabaseError(f"{store} holds data already. To replace that, use `mien db restore {file}`.")
        store.require_unused()
        with _checked_copy(store, file) as copy:
            store.load(copy)


@contextmanager
def _checked_copy(store: Store, file: Path) -> Iterator[Path]:
    """Lend a sound copy of a file at the newest version. The file itself stays as it is."""
    if not file.is_file():
        raise DatabaseError(f"There is no file {file}. Backups are in {backups.folder(store)}.")
    source = SqliteFile(file)
    source.require_unused()  # What a running bot went on to write would be left behind.
    if not (version := source.version()):
        raise DatabaseError(f"{file} isn't a database of Mien's.")
    if not source.is_sound():
        raise DatabaseError(f"{file} is damaged, so nothing was changed. Try an earlier backup.")
    with backups.scratch_file(store) as copy:
        source.snapshot(copy)
        if version != schema.versions()[0]:
            SqliteFile(copy).upgrade()
        yield copy

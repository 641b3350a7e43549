"""Copies of the database. Whatever its kind, each is a SQLite file in the folder `backups`."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from db.errors import DatabaseError, using
from db.store import Store

MAX_AGE = (7 * 24 - 1) * 3600  # An hour short of a week, since expiry is checked only now and then.


def folder(store: Store) -> Path:
    return store.home / "backups"


def take(store: Store, *, as_it_is: bool = False) -> Path:
    """Copy the database while it is in use, or as it is before it is replaced. A `.db` file is always complete."""
    with scratch_file(store) as partial:
        try:
            (store.set_aside if as_it_is else store.snapshot)(partial)
        except DatabaseError as error:
            raise DatabaseError(f"Can't write a backup in {folder(store)}. {error}") from None
        return partial.replace(partial.with_suffix(".db"))


@contextmanager
def scratch_file(store: Store) -> Iterator[Path]:
    """Lend an empty, private file. If a crash leaves it behind, it expires as a backup does."""
    file = folder(store) / f"mien-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}.partial"
    with using(file.parent):
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        file.touch(0o600)
        try:
            yield file
        finally:
            file.unlink(missing_ok=True)


def expire(store: Store) -> None:
    """Delete the backups that are about to be a week old."""
    with using(folder(store)):
        for backup in folder(store).glob("mien-*"):
            with suppress(FileNotFoundError):  # Another process was first.
                if backup.stat().st_mtime < time.time() - MAX_AGE:
                    backup.unlink()

"""Copies of the database, in `backups` beside it."""

import sqlite3
import time
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from db.errors import DatabaseError

MAX_AGE = (7 * 24 - 1) * 3600  # An hour short of a week, since expiry is checked only now and then.


def take(database: Path) -> Path:
    """Copy the database while it is in use. A file with the final name is always whole."""
    target = database.with_name("backups") / f"mien-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}.db"
    partial = target.with_suffix(".partial")
    target.parent.mkdir(mode=0o700, exist_ok=True)
    partial.touch(0o600)
    try:
        with closing(sqlite3.connect(database)) as source:
            source.execute("VACUUM INTO ?", [str(partial)])
    except sqlite3.Error as error:
        partial.unlink()
        raise DatabaseError(f"Can't back up {database}: {error}. Check the free space in {target.parent}.") from None
    return partial.replace(target)


def expire(database: Path) -> None:
    """Delete the backups that are about to be a week old."""
    for backup in database.with_name("backups").glob("mien-*"):
        if backup.stat().st_mtime < time.time() - MAX_AGE:
            backup.unlink(missing_ok=True)

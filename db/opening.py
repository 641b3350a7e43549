"""Opening the database: find it, create or migrate it, then honour the privacy requests that it has missed."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from sqlalchemy import exc, make_url

from db import backups, privacy, schema
from db.engine import Database
from db.errors import DatabaseError
from db.sqlite import SqliteFile
from db.store import Store

FILE = "mien.db"
BAD_URL = (
    "MIEN_DATABASE_URL should look like postgresql://user:password@host/database, or sqlite:////path/to/mien.db. "
    "Write an @ in the password as %40."
)


def locate(home: Path, address: str | None = None) -> Store:
    """Give the database at an address, which is by default a file in the home folder."""
    if not address:
        return SqliteFile(home / FILE)
    try:
        url = make_url(address.strip())
    except (exc.ArgumentError, ValueError):
        raise DatabaseError(BAD_URL) from None
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:") and not url.host:
        return SqliteFile(Path(str(url.database)).expanduser().absolute())
    # A stray @ would put the rest of the password into names that errors show.
    if url.get_backend_name() not in ("postgresql", "postgres") or "@" in f"{url.host}{url.database}":
        raise DatabaseError(BAD_URL)
    try:
        from db.postgres import Postgres
    except ImportError:
        raise DatabaseError("PostgreSQL needs Mien's `postgres` extra: pip install '.[postgres]'.") from None
    return Postgres(home, url)


@asynccontextmanager
async def open_database(store: Store) -> AsyncIterator[Database]:
    """Give the database, ready for use."""
    await asyncio.to_thread(prepare, store)
    database = Database(store)
    try:
        await privacy.replay(database)
        yield database
    finally:
        await database.close()


def prepare(store: Store) -> None:
    """Create the tables, or back them up and bring them to this release's schema."""
    with store.lock():
        version = store.version()
        if version != schema.versions()[0]:
            if version:
                backups.take(store)
            store.upgrade()
        store.configure()
        backups.expire(store)  # Only now, since a database that doesn't open needs them.

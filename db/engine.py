"""Connections and transactions."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Row, Table, event, exc
from sqlalchemy.ext.asyncio import AsyncConnection, create_async_engine

from db.errors import DatabaseError

LOCK_TIMEOUT = 20
Record = Row[*tuple[Any, ...]]


class Database:
    """The database of one MIEN_HOME. Get one from `db.opening.open_database`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._writer = asyncio.Lock()  # A fair queue, where SQLite's own lock would be polled.
        self._engine = create_async_engine(
            URL.create("sqlite+aiosqlite", database=str(path)),
            connect_args={"timeout": LOCK_TIMEOUT},
            hide_parameters=True,  # Or an error would put message text in the log.
            max_overflow=0,
        )
        event.listen(self._engine.sync_engine, "connect", _configure)

    @asynccontextmanager
    async def reading(self) -> AsyncIterator[AsyncConnection]:
        """Give a connection that neither waits for writers nor holds them up."""
        with explained(self.path):
            async with self._engine.connect() as connection:
                yield connection

    @asynccontextmanager
    async def writing(self) -> AsyncIterator[AsyncConnection]:
        """Give a transaction that commits at the end. Writers take turns, so it may read before it writes."""
        async with self._writer, self.reading() as connection:
            await connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
            await connection.commit()

    async def scrub(self) -> None:
        """Empty the write-ahead log, which still holds the text of deleted rows."""
        async with self._writer, self.reading() as connection:
            await connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    async def close(self) -> None:
        await self._engine.dispose()


async def upsert(tx: AsyncConnection, table: Table, key: dict[str, Any], **values: Any) -> None:
    """Update the row with this key, or add it, in SQL that every database takes."""
    if not (await tx.execute(table.update().filter_by(**key).values(values))).rowcount:
        await tx.execute(table.insert(), key | values)


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn a fault of the file, as against a bug in a query, into one line."""
    try:
        yield
    except exc.DatabaseError as error:
        if type(error) not in (exc.OperationalError, exc.DatabaseError):
            raise
        raise DatabaseError(
            f"Can't use {path}: {error.orig}. Check the disk and other programs that use it, or restore a backup."
        ) from None


def _configure(connection: Any, _: object) -> None:
    cursor = connection.cursor()
    for pragma in ("foreign_keys = ON", "secure_delete = ON", "synchronous = NORMAL"):
        cursor.execute(f"PRAGMA {pragma}")
    cursor.close()

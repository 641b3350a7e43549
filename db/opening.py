"""Opening the database: create or migrate it, then honour the privacy requests that it has missed."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from filelock import FileLock
from sqlalchemy import URL, Connection, NullPool, create_engine

from db import backups, privacy
from db.engine import LOCK_TIMEOUT, Database, explained
from db.errors import DatabaseError

MIGRATIONS = Path(__file__).with_name("migrations")


@asynccontextmanager
async def open_database(path: Path) -> AsyncIterator[Database]:
    """Give the database at this path, ready for use."""
    await asyncio.to_thread(prepare, path)
    database = Database(path)
    try:
        await privacy.replay(database)
        yield database
    finally:
        await database.close()


def prepare(path: Path) -> None:
    """Create the file, private to its owner, or bring it to this release's schema."""
    engine = create_engine(
        URL.create("sqlite", database=str(path)), connect_args={"timeout": LOCK_TIMEOUT}, poolclass=NullPool
    )
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock"), mode=0o600), explained(path):
            if not path.exists():
                path.touch(0o600)
            with engine.connect() as connection:
                _migrate(connection, path)
                path.chmod(0o600)  # A restored copy may have looser permissions.
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            backups.expire(path)  # Only now, since a database that doesn't open needs them.
    except OSError as error:
        raise DatabaseError(f"Can't use {path}: {error.strerror}. Set MIEN_HOME to a folder you can write.") from None


def _migrate(connection: Connection, path: Path) -> None:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    known = [script.revision for script in ScriptDirectory.from_config(config).walk_revisions()]
    current = MigrationContext.configure(connection).get_current_revision()
    if current == known[0]:
        return
    if current and current not in known:
        raise DatabaseError(f"{path} was made by a newer release of Mien. Upgrade Mien, or set another MIEN_HOME.")
    if current:
        backups.take(path)
    # Foreign keys are off on this connection: with them on, rebuilding a table would delete its children.
    connection.exec_driver_sql("BEGIN IMMEDIATE")
    command.upgrade(config, "head")
    if connection.exec_driver_sql("PRAGMA foreign_key_check").first():
        raise DatabaseError(f"Upgrading {path} would break its references, so it is unchanged. Please report this.")
    connection.commit()

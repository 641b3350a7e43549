"""Creating, migrating and refusing a database."""

import asyncio
import os
import shutil
import sqlite3
from contextlib import closing
from unittest.mock import Mock

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine

from db import backups, history, opening, privacy
from db.errors import DatabaseError
from db.opening import open_database, prepare
from db.places import TERMINAL
from db.tables import metadata

NEXT_MIGRATION = """
import sqlalchemy as sa
from alembic import op

revision, down_revision = "next", "{head}"

def upgrade():
    with op.batch_alter_table("channels", recreate="always") as table:
        table.add_column(sa.Column("topic", sa.Text))
    {last_step}
"""


def rows(path, query):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(query).fetchall()


@pytest.fixture
async def path(tmp_path):
    async with open_database(tmp_path / "100% home?" / "mien.db") as database, database.writing() as tx:
        await history.add_message(tx, await history.start(tx, TERMINAL, "Sam"), role="user", user_id=0, text="hello")
    return database.path


@pytest.fixture
def next_release(path, tmp_path, monkeypatch):
    def install(last_step=""):
        folder = shutil.copytree(opening.MIGRATIONS, tmp_path / "migrations")
        [(head,)] = rows(path, "SELECT * FROM alembic_version")
        (folder / "versions/next.py").write_text(NEXT_MIGRATION.format(head=head, last_step=last_step))
        monkeypatch.setattr(opening, "MIGRATIONS", folder)

    return install


def test_the_migrations_make_the_declared_tables(path):
    with create_engine("sqlite://", creator=lambda: sqlite3.connect(path)).connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_migration_takes_a_backup_and_keeps_child_rows(path, next_release):
    next_release()
    prepare(path)
    [backup] = path.with_name("backups").iterdir()
    assert rows(path, "SELECT text FROM messages") == rows(backup, "SELECT text FROM messages") == [("hello",)]
    assert rows(path, "SELECT * FROM alembic_version") == [("next",)] != rows(backup, "SELECT * FROM alembic_version")


def test_a_migration_that_breaks_references_changes_nothing(path, next_release):
    next_release("op.execute('DELETE FROM conversations')")
    before = rows(path, "SELECT * FROM sqlite_master")
    with pytest.raises(DatabaseError, match="unchanged"):
        prepare(path)
    assert rows(path, "SELECT * FROM sqlite_master") == before
    assert rows(path, "SELECT count(*) FROM conversations") == [(1,)]


def test_a_newer_database_is_refused_untouched(path):
    rows(path, "UPDATE alembic_version SET version_num = 'future'")
    before = path.read_bytes()
    with pytest.raises(DatabaseError, match="newer release"):
        prepare(path)
    assert path.read_bytes() == before


def test_a_damaged_file_and_an_unusable_home_give_one_line(path):
    path.write_bytes(b"not a database" * 100)
    with pytest.raises(DatabaseError, match="restore a backup"):
        prepare(path)
    with pytest.raises(DatabaseError, match="MIEN_HOME"):
        prepare(path / "mien.db")


async def test_first_runs_at_once_make_one_database(tmp_path):
    await asyncio.gather(*(asyncio.to_thread(prepare, tmp_path / "mien.db") for _ in range(3)))
    assert len(rows(tmp_path / "mien.db", "SELECT * FROM alembic_version")) == 1


@pytest.mark.skipif(os.name == "nt", reason="Windows has no mode bits.")
async def test_files_are_private_to_their_owner(path):
    async with open_database(path) as database:
        await privacy.request(database, "opt-out", 1)
        backups.take(path)
        assert not [file for file in (path.parent, *path.parent.rglob("*")) if file.stat().st_mode & 0o077]


async def test_a_clock_that_is_set_back_hides_no_request_from_a_restore(path, monkeypatch):
    async with open_database(path) as database:
        await privacy.request(database, "opt-out", 1)
        backup = backups.take(path)
        with monkeypatch.context() as patch:
            patch.setattr(privacy, "time", Mock(time=lambda: 1.0))
            await privacy.request(database, "opt-out", 2)
    shutil.copy(backup, path)
    async with open_database(path):
        assert rows(path, "SELECT id FROM people WHERE opted_out") == [(1,), (2,)]


async def test_a_ledger_line_cut_short_spoils_no_other(path):
    backup = backups.take(path)
    path.with_name(privacy.LEDGER).write_text('\n[1.5, "forget-u')
    async with open_database(path) as database:
        await privacy.request(database, "forget-user", 0)
    shutil.copy(backup, path)
    async with open_database(path):
        assert not rows(path, "SELECT * FROM messages")

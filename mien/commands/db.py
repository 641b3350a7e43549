"""`mien db`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from db.store import Store

app = typer.Typer(no_args_is_help=True, help="Back up, restore or move the database.")


@app.command()
def backup() -> None:
    """Take a backup now, and print its path. Mien may be running."""
    from db import backups
    from db.opening import prepare
    from mien.settings import load_settings

    store = load_settings().database
    prepare(store)
    typer.echo(backups.take(store))


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(help="A backup: its path, or its name in the backups folder.")],
) -> None:
    """Replace the database's contents by a backup's. What it holds now is backed up first."""
    from db import backups, restoring
    from mien.settings import load_settings

    store = load_settings().database
    listed = backups.folder(store) / file
    kept = restoring.restore(store, listed if listed.exists() and not file.exists() else file)
    typer.echo(f"Restored {_contents(store)}.")
    if kept:
        typer.echo(f"What it held before is in {kept}, for 7 days.")


@app.command()
def move(file: Annotated[Path | None, typer.Argument(help="The SQLite file. By default, MIEN_HOME's.")] = None) -> None:
    """Copy a SQLite file's contents into the empty PostgreSQL database at MIEN_DATABASE_URL, and check the copy."""
    from db import restoring
    from db.opening import FILE
    from mien.settings import load_settings

    settings = load_settings()
    file = file or settings.home / FILE
    restoring.move(settings.database, file)
    typer.echo(f"Copied and checked {_contents(settings.database)}.")
    typer.echo(f"Once all works, delete {file}: it is unchanged, and /forget-me no longer reaches it.")


def _contents(store: "Store") -> str:
    """Open the database, which carries out the privacy requests that it has missed, and say what it then holds."""
    import asyncio

    from sqlalchemy import func, select

    from db.opening import open_database
    from db.tables import messages, personas, servers, votes

    counts = {table.name: select(func.count()).select_from(table) for table in (servers, personas, messages, votes)}

    async def count() -> str:
        async with open_database(store) as database, database.reading() as connection:
            return ", ".join([f"{name} {await connection.scalar(query):,}" for name, query in counts.items()])

    return f"{store}: {asyncio.run(count())}"

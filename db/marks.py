"""When each recurring thing was last done."""

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from db.engine import upsert
from db.tables import marks


async def read(connection: AsyncConnection, name: str) -> float:
    """Give the time, or 0 for never."""
    return await connection.scalar(select(marks.c.at).filter_by(name=name)) or 0


async def write(tx: AsyncConnection, name: str, at: float) -> None:
    await upsert(tx, marks, {"name": name}, at=at)

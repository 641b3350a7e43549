"""The personas that each server has made for itself."""

from typing import Any

from sqlalchemy import Row, bindparam, select
from sqlalchemy.ext.asyncio import AsyncConnection

from db import places
from db.engine import upsert
from db.places import Place
from db.tables import channels, personas

_FIND = select(personas).filter_by(server_id=bindparam("server"), key=bindparam("key"))


async def find(connection: AsyncConnection, server_id: int, name: str) -> Row[Any] | None:
    return (await connection.execute(_FIND, {"server": server_id, "key": name.casefold()})).first()


async def names(connection: AsyncConnection, server_id: int) -> list[str]:
    return list(await connection.scalars(select(personas.c.name).filter_by(server_id=server_id).order_by("key")))


async def save(tx: AsyncConnection, place: Place, definition: dict[str, Any], avatar: bytes | None) -> None:
    """Add a persona, or replace the one with its name."""
    await places.configure_server(tx, place)
    key = {"server_id": place.server_id, "key": definition["name"].casefold()}
    await upsert(tx, personas, key, name=definition["name"], definition=definition, avatar=avatar)


async def delete(tx: AsyncConnection, server_id: int, name: str) -> int:
    """Delete a persona, turn off the channels that use it, and count those."""
    await tx.execute(personas.delete().filter_by(server_id=server_id, key=name.casefold()))
    using = channels.update().filter_by(server_id=server_id, persona=name, enabled=True)
    return (await tx.execute(using.values(enabled=False))).rowcount

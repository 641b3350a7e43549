"""The personas that each server has made for itself."""

import time
from collections.abc import Mapping
from typing import Any

from sqlalchemy import bindparam, select
from sqlalchemy.ext.asyncio import AsyncConnection

from db.chat import learning
from db.chat.channels import record_server
from db.chat.rows import Place
from db.database import Database, upsert
from db.schema.tables import RATED, avatars, channels, lessons, personas, replies

NEUTRAL = "neutral"

_NAMED = (personas.c.server_id == bindparam("server")) & (personas.c.key == bindparam("key"))
_COLUMNS = {name: select(personas.c[name]).where(_NAMED) for name in ("definition", "avatar")}
_AVATARS = (
    select(personas.c.saved_at, personas.c.avatar.is_not(None), avatars.c.emotion).outerjoin(avatars).where(_NAMED)
)


async def definition(database: Database, server_id: int, name: str) -> dict[str, Any] | None:
    """Give a persona as it was saved."""
    return await _read(database, server_id, name, "definition")


async def avatar(database: Database, server_id: int, name: str, emotion: str = NEUTRAL) -> bytes | None:
    """Give a persona's picture for an emotion."""
    if emotion == NEUTRAL:
        return await _read(database, server_id, name, "avatar")
    query = select(avatars.c.picture).filter_by(server_id=server_id, key=name.casefold(), emotion=emotion)
    async with database.reading() as connection:
        return await connection.scalar(query)


async def avatar_versions(database: Database, server_id: int, name: str) -> dict[str, float]:
    """Give the emotions that a persona has pictures for, each with the time at which the persona was saved."""
    async with database.reading() as connection:
        found = await connection.execute(_AVATARS, {"server": server_id, "key": name.casefold()})
    return {each: at for at, has_neutral, other in found for each in (has_neutral and NEUTRAL, other) if each}


async def names(database: Database, server_id: int) -> list[str]:
    """List a server's personas, in alphabetical order."""
    async with database.reading() as connection:
        return list(await connection.scalars(select(personas.c.name).filter_by(server_id=server_id).order_by("key")))


async def save(
    database: Database,
    place: Place,
    definition: dict[str, Any],
    pictures: Mapping[str, bytes],
    limit: int,
    *,
    replace_avatars: bool = False,
) -> bool:
    """Add a persona unless the server has `limit` others, or replace the one with its name.

    `pictures` are added to its avatars, by emotion. With `replace_avatars`, it keeps only the neutral one of those.
    """
    name = definition["name"]
    async with database.writing(place.server_id) as tx:
        if (
            len({*await tx.scalars(select(personas.c.key).filter_by(server_id=place.server_id)), name.casefold()})
            > limit
        ):
            return False
        await record_server(tx, place)
        key = {"server_id": place.server_id, "key": name.casefold()}
        neutral = {"avatar": pictures[NEUTRAL]} if NEUTRAL in pictures else {}
        await upsert(tx, personas, key, name=name, definition=definition, saved_at=time.time(), **neutral)
        if replace_avatars:
            await tx.execute(avatars.delete().filter_by(**key))
        for emotion in pictures.keys() - {NEUTRAL}:
            await upsert(tx, avatars, key | {"emotion": emotion}, picture=pictures[emotion])
        await _respell(tx, place.server_id, name)
    return True


async def delete(database: Database, server_id: int, name: str) -> int:
    """Delete a persona, turn off the channels that it leads, and count those. It leaves those where it is a guest."""
    async with database.writing(server_id) as tx:
        await tx.execute(personas.delete().filter_by(server_id=server_id, key=name.casefold()))
        found = (await tx.execute(select(channels).filter_by(server_id=server_id))).all()
        for row in (row for row in found if row.guests):
            guests = [each for each in row.guests if each.casefold() != name.casefold()]
            await tx.execute(channels.update().filter_by(id=row.id).values(guests=guests or None))
        using = [row.id for row in found if row.enabled and (row.persona or "").casefold() == name.casefold()]
        await tx.execute(channels.update().where(channels.c.id.in_(using)).values(enabled=False, notice=None))
    return len(using)


async def _read(database: Database, server_id: int, name: str, column: str) -> Any:
    async with database.reading() as connection:
        return await connection.scalar(_COLUMNS[column], {"server": server_id, "key": name.casefold()})


async def _respell(tx: AsyncConnection, server_id: int, name: str) -> None:
    """Keep a persona's ratings, and what they have taught, with it when its name changes only in case."""
    known = await tx.scalars(select(replies.c.persona).filter_by(server_id=server_id).distinct())
    for old in [each for each in known if each != name and each.casefold() == name.casefold()]:
        await tx.execute(replies.update().filter_by(server_id=server_id, persona=old).values(persona=name))
        lesson = lessons.delete().filter_by(server_id=server_id, persona=old).returning(lessons.c.reset_at)
        if reset_at := await tx.scalar(lesson):
            await upsert(tx, lessons, {"server_id": server_id, "persona": name}, tallies={}, reset_at=reset_at)
        rated = RATED & (replies.c.server_id == server_id) & (replies.c.persona == name)
        await learning.relearn(tx, await learning.pairs(tx, rated))

"""Adding up the votes on the replies under review."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Integer, Row, Text, cast, func, literal, null, select, union, union_all
from sqlalchemy.ext.asyncio import AsyncConnection

from db import ratings
from db.tables import RATED, REPORTED, channels, replies, servers

DAY = 24 * 3600


@dataclass(frozen=True)
class Sums:
    """Rows of (number, first, second, replies, up, down). The first three say what was added up."""

    days: list[Row[Any]]  # The day since 1970, in UTC.
    speakers: list[Row[Any]]  # The channel, the persona and the model.
    emotions: list[Row[Any]]  # No number, the user's emotion and the reply's.
    worst: list[Row[Any]]  # Not sums: the most disliked replies, as `ratings.details` gives them.


async def sums(connection: AsyncConnection, selection: ratings.Selection, worst: int) -> Sums:
    """Add up the chosen replies every way in one statement, so that the sums agree while the bot writes."""
    chosen = selection.rows(
        "id", "created_at", "channel_id", "persona", "model", "user_emotion", "emotion", "up", "down"
    )
    c = chosen.c
    totals = func.count().label("replies"), func.sum(c.up).label("up"), func.sum(c.down).label("down")
    day = cast(c.created_at, Integer) // literal(DAY, literal_execute=True)
    no_number, no_text = cast(null(), Integer), cast(null(), Text)
    lowest = select(chosen).where(c.down > c.up).order_by(*ratings.ordering(chosen, "worst")).limit(worst).subquery()
    query = union_all(
        select(literal("days"), day, no_text, no_text, *totals).group_by(day),
        select(literal("speakers"), *c["channel_id", "persona", "model"], *totals).group_by(
            *c["channel_id", "persona", "model"]
        ),
        select(literal("emotions"), no_number, c.user_emotion, c.emotion, *totals).group_by(c.user_emotion, c.emotion),
        select(literal("worst"), lowest.c.id, no_text, no_text, literal(1), lowest.c.up, lowest.c.down),
    )
    parts: dict[str, list[Any]] = {"days": [], "speakers": [], "emotions": [], "worst": []}
    for row in await connection.execute(query):
        parts[row[0]].append(row[1:])
    ranked = sorted(parts.pop("worst"), key=lambda row: (row[4] - row[5], -row[5], -row[0]))
    return Sums(**parts, worst=await ratings.details(connection, [row[0] for row in ranked]))


async def speakers(connection: AsyncConnection) -> list[Row[Any]]:
    """List each channel, persona and model that have a rated or reported reply between them."""
    columns = replies.c["channel_id", "persona", "model"]
    return list(
        await connection.execute(union(*(select(columns).where(each).distinct() for each in (RATED, REPORTED))))
    )


async def places(connection: AsyncConnection) -> dict[int, Row[Any]]:
    """Give each channel's name and server."""
    query = select(channels.c["id", "name", "server_id"], servers.c.name.label("server")).join(servers)
    return {row.id: row for row in await connection.execute(query)}


async def waiting_reports(connection: AsyncConnection) -> int:
    """Count the reported replies that are not yet reviewed."""
    return (
        await connection.execute(select(func.count()).where(REPORTED, replies.c.reviewed_at.is_(None)))
    ).scalar_one()

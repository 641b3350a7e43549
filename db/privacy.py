"""Opting out and being forgotten. Requests also go in a ledger file, which a restore can't undo."""

import asyncio
import json
import math
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Literal

from sqlalchemy import bindparam, select
from sqlalchemy.ext.asyncio import AsyncConnection

from db import learning, marks, votes
from db.engine import Database, upsert
from db.errors import using
from db.tables import messages, people, servers

Action = Literal["opt-out", "opt-in", "forget-user", "forget-server"]
LEDGER = "privacy-ledger.jsonl"
MARK = "privacy "
_PERSON = select(people).filter_by(id=bindparam("id"))


async def request(database: Database, action: Action, subject_id: int) -> None:
    """Record a request, and carry it out."""
    async with database.writing() as tx:
        # Replaying goes by these times, so they must rise even if the clock is set back.
        last = await marks.read(tx, _mark(action, subject_id))
        entry = (max(time.time(), math.nextafter(last, math.inf)), action, subject_id)
        await asyncio.to_thread(_append, database.store.home / LEDGER, json.dumps(entry))
        await _carry_out(tx, *entry)
    await database.scrub()


async def replay(database: Database) -> None:
    """Carry out the requests that the database has missed, as after a restore or a crash."""
    async with database.reading() as connection:
        done = await marks.read_all(connection, MARK)
    missed = [entry for entry in _entries(database.store.home / LEDGER) if entry[0] > done.get(_mark(*entry[1:]), 0)]
    if missed:
        async with database.writing() as tx:
            for at, action, subject_id in missed:
                if at > await marks.read(tx, _mark(action, subject_id)):  # Another process may have been first.
                    await _carry_out(tx, at, action, subject_id)
        await database.scrub()


async def may_store(connection: AsyncConnection, user_id: int, made_at: float) -> bool:
    """Tell whether something that a person did at this time may be stored."""
    person = (await connection.execute(_PERSON, {"id": user_id})).first()
    return person is None or (not person.opted_out and person.forgotten_at <= made_at)


async def _carry_out(tx: AsyncConnection, at: float, action: Action, subject_id: int) -> None:
    if action == "forget-server":
        await tx.execute(servers.delete().where(servers.c.id == subject_id, servers.c.created_at <= at))
    elif action == "forget-user":
        await tx.execute(servers.delete().where(servers.c.user_id == subject_id, servers.c.created_at <= at))
        taught = await learning.pairs_involving(tx, subject_id)
        # The bot's replies to them go too, since those can repeat what they said.
        await tx.execute(messages.delete().where(messages.c.user_id == subject_id, messages.c.created_at <= at))
        await votes.withdraw(tx, subject_id, at)
        await learning.relearn(tx, taught)
        await upsert(tx, people, {"id": subject_id}, forgotten_at=at)
    else:
        await upsert(tx, people, {"id": subject_id}, opted_out=action == "opt-out")
    if action == "opt-out":
        unanswered = messages.update().filter_by(user_id=subject_id, role="user", pending=True)
        await tx.execute(unanswered.values(pending=False))
    await marks.write(tx, _mark(action, subject_id), at)


def _mark(action: Action, subject_id: int) -> str:
    """Name what a request settles. Each has a mark of its own, so that machines' ledgers may replay in any order."""
    return f"{MARK}{'opt' if action.startswith('opt') else action} {subject_id}"


def _append(ledger: Path, line: str) -> None:
    with using(ledger):
        ledger.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        ledger.touch(0o600)
        with ledger.open("a", encoding="utf-8") as file:
            file.write(f"\n{line}")  # The break comes first, to end a line that a crash cut short.
            file.flush()
            os.fsync(file.fileno())


def _entries(ledger: Path) -> list[tuple[float, Action, int]]:
    with using(ledger):
        lines = ledger.read_bytes().splitlines() if ledger.exists() else []
    entries = []
    for line in lines:
        with suppress(ValueError):  # A line cut short was never confirmed to anyone.
            entries.append(tuple(json.loads(line)))
    return entries

"""Scheduled work: backups, pruning and the weekly digest."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime

from apscheduler.schedulers.asyncio import AsyncIOScheduler

from db import backups, marks, retention
from db.engine import Database
from db.errors import DatabaseError

log = logging.getLogger(__name__)
DAY = 24 * 3600
WEEK = 7 * DAY
CHECK_EVERY = 600
RETRY_AFTER = 3600


class Jobs:
    """Runs whatever is due by the times in the database, so a job missed in sleep or downtime runs at once."""

    def __init__(
        self, database: Database, keep_days: int, send_digests: Callable[[], Awaitable[None]], purge: Callable[[], None]
    ) -> None:
        self._database = database
        self._keep_days = keep_days
        self._send_digests = send_digests
        self._purge = purge
        self._scheduler = AsyncIOScheduler(timezone=UTC)
        self._running = asyncio.Lock()
        self._stopping = False

    def start(self) -> None:
        self._scheduler.add_job(
            self.run_due, "interval", seconds=CHECK_EVERY, next_run_time=datetime.now(UTC), misfire_grace_time=None
        )
        self._scheduler.start()

    async def stop(self) -> None:
        """Let a job in progress finish. One that outlived the database would wait on it for ever."""
        self._stopping = True
        async with self._running:
            if self._scheduler.running:
                self._scheduler.shutdown(wait=False)

    async def run_due(self) -> None:
        async with self._running:
            await self._run("prune", DAY, self._prune)
            if not self._stopping:
                self._purge()
            await self._run("backup", DAY, lambda: asyncio.to_thread(backups.take, self._database.path))
            await self._run("expire", 0, lambda: asyncio.to_thread(backups.expire, self._database.path))
            await self._run("scrub", 0, self._database.scrub)
            await self._run("digest", WEEK, self._send_digests)

    async def _run(self, name: str, period: float, work: Callable[[], Awaitable[object]]) -> None:
        if self._stopping:
            return
        now = time.time()
        try:
            async with self._database.writing() as tx:
                if await marks.read(tx, name) > now - period:
                    return
                # This keeps other processes off the job, and has it retried soon if it fails or is killed.
                await marks.write(tx, name, now - period + RETRY_AFTER)
            await work()
            async with self._database.writing() as tx:
                await marks.write(tx, name, now)
        except (DatabaseError, OSError) as error:
            log.error("The %s job failed, and will be retried. %s", name, error)

    async def _prune(self) -> None:
        if deleted := await retention.prune(self._database, time.time() - self._keep_days * DAY):
            log.info("Pruned %d old messages.", deleted)

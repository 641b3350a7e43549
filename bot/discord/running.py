"""Running the bot until it is told to stop."""

import asyncio
import logging
import signal

from bot.discord.client import MienBot
from bot.discord.setup import explained_login

log = logging.getLogger(__name__)
SIGNALS = (signal.SIGINT, signal.SIGTERM)


async def run_until_stopped(bot: MienBot, token: str) -> None:
    """On Ctrl+C or SIGTERM, stay connected while the replies under way are posted. A second one doesn't wait."""
    loop, stop = asyncio.get_running_loop(), asyncio.Event()

    def on_signal(*_: object) -> None:
        for number in SIGNALS:
            signal.signal(number, signal.SIG_DFL)
        loop.call_soon_threadsafe(stop.set)

    for number in SIGNALS:
        signal.signal(number, on_signal)
    async with bot:
        connection, stopping = asyncio.create_task(bot.start(token)), asyncio.create_task(stop.wait())
        await asyncio.wait([connection, stopping], return_when=asyncio.FIRST_COMPLETED)
        if connection.done():
            with explained_login():
                return connection.result()
        log.info("Stopping.")
        if not bot.is_ready():
            connection.cancel()  # Or it could go on to log in after the bot has closed.
    connection.cancel()
    await asyncio.gather(connection, return_exceptions=True)
    log.info("Stopped.")

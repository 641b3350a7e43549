"""Running the bot until it is told to stop."""

import asyncio
import logging
import signal
from collections.abc import Iterator
from contextlib import contextmanager

from bot.discord.client import MienBot
from bot.discord.setup import explained_login

log = logging.getLogger(__name__)
SIGNALS = (signal.SIGINT, signal.SIGTERM)


async def run_until_stopped(bot: MienBot, token: str) -> None:
    """On Ctrl+C or SIGTERM, stay connected while the replies under way are posted."""
    with _stop_signal() as stop:
        async with bot:
            connection = asyncio.create_task(bot.start(token))
            await asyncio.wait([connection, stop], return_when=asyncio.FIRST_COMPLETED)
            if connection.done():
                with explained_login():
                    return connection.result()
            log.info("Stopping.")
            if not bot.is_ready():
                connection.cancel()  # Or it could go on to log in after the bot has closed.
    connection.cancel()
    await asyncio.gather(connection, return_exceptions=True)
    log.info("Stopped.")


@contextmanager
def _stop_signal() -> Iterator[asyncio.Future[None]]:
    """Give a future that the first signal completes. A second ends the process at once."""
    loop = asyncio.get_running_loop()
    stop = loop.create_future()

    def on_signal(*_: object) -> None:
        for number in SIGNALS:
            signal.signal(number, signal.SIG_DFL)
        loop.call_soon_threadsafe(stop.set_result, None)

    usual = {number: signal.signal(number, on_signal) for number in SIGNALS}
    try:
        yield stop
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)

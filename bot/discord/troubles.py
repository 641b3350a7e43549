"""Logging failures, with no message text and no token."""

import logging
import traceback

import aiohttp
import discord

from bot import metrics
from bot.errors import BotError
from db.errors import DatabaseError

log = logging.getLogger(__name__)
DISCORD_TROUBLE = (discord.HTTPException, aiohttp.ClientError, OSError)


def log_trouble(error: BaseException) -> None:
    """Log an error. Only our own messages are known to be clean: others can quote their input, or a webhook's URL."""
    if isinstance(error, BotError | DatabaseError):
        source = "nlg" if isinstance(error, BotError) else "database"
        log.error("%s", error)
    elif isinstance(error, discord.HTTPException):
        source = "discord"
        log.warning("Discord refused a request with status %d, code %d.", error.status, error.code)
    elif isinstance(error, DISCORD_TROUBLE):
        source = "discord"
        log.warning("A request to Discord failed: %s.", type(error).__name__)
    else:
        source = "bug"
        log.error("Unexpected %s at:\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
    metrics.ERRORS.labels(source).inc()

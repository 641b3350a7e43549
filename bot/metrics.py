"""The bot's figures for Prometheus. No label names a person, a channel or a server."""

from prometheus_client import Counter, Gauge, Histogram, start_http_server

from bot.errors import BotError

CONNECTED = Gauge("mien_bot_connected", "1 while the bot is connected to Discord and ready.")
SERVERS = Gauge("mien_bot_servers", "Discord servers that this process serves.")
BUSY = Gauge("mien_bot_busy_channels", "Channels that are waiting for a reply.")
MESSAGES = Counter("mien_bot_messages", "People's messages that were stored.")
REPLIES = Counter("mien_bot_replies", "Replies that were posted, by kind.", ["kind"])
REPLY_SECONDS = Histogram(
    "mien_bot_reply_seconds",
    "From a channel's joining the queue to its reply's being posted.",
    buckets=(0.1, 0.25, 0.5, 1, 2, 4, 8, 15, 30, 60, 120),
)
ERRORS = Counter("mien_bot_errors", "Failures, by source: nlg, database, discord or bug.", ["source"])
JOBS = Counter("mien_bot_jobs", "Scheduled jobs that this process ran.", ["job", "outcome"])


def serve(port: int) -> None:
    """Serve the figures on loopback, until the process ends."""
    try:
        start_http_server(port, "127.0.0.1")
    except OSError as error:
        raise BotError(
            f"Can't serve metrics on port {port}: {error.strerror}. Choose another --metrics-port."
        ) from None

"""Making a post exactly once, though Discord may answer 5xx, or not at all, to one that it has made."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

import aiohttp
import discord
from cachetools import LRUCache, TTLCache

from bot.concurrency import Tasks
from bot.discord.channels import Channel
from bot.discord.errors import DISCORD_ERRORS, log_error, retry
from bot.discord.posting.webhooks import Webhooks
from bot.options import BotOptions
from db.errors import DatabaseError
from personas.emotion import Emotion

TIMEOUT = 10
LATEST_COPY = 600  # How long after a failure a copy that turns up is still recognised.
PASSING_ERRORS = (discord.DiscordServerError, aiohttp.ClientError, OSError, DatabaseError)


@dataclass
class _Attempts:
    """The tries at one post, and the copies of it that the gateway has shown."""

    recorded: asyncio.Event
    count: int = 0
    copies: list[int] = field(default_factory=list)
    over: bool = False


@dataclass(frozen=True)
class Posting:
    """The posts that show one message, which are tried for `seconds` each."""

    channel: Channel | discord.PartialMessageable
    persona: str | None  # Without one, they go out as the bot.
    seconds: float
    emotion: Emotion
    post_ids: list[int] = field(default_factory=list)
    recorded: asyncio.Event = field(default_factory=asyncio.Event)


class Sender:
    """Posts and deletes. The gateway shows the bot its own posts, which tells whether a failed request made one."""

    def __init__(self, webhooks: Webhooks, options: BotOptions, tasks: Tasks) -> None:
        self._webhooks = webhooks
        self._options = options
        self._tasks = tasks
        self._expected: TTLCache[int, _Attempts] = TTLCache(10_000, LATEST_COPY)  # By fingerprint.
        self._recent: LRUCache[int, asyncio.Event | None] = LRUCache(2000)  # By post, until it is in the database.

    @asynccontextmanager
    async def posting(
        self,
        channel: Channel | discord.PartialMessageable,
        persona: str | None,
        seconds: float,
        emotion: Emotion = Emotion.NEUTRAL,
    ) -> AsyncIterator[Posting]:
        """Begin a message. Until this ends, `recorded` holds back the events about its posts."""
        posting = Posting(channel, persona, seconds, emotion)
        try:
            yield posting
        finally:
            posting.recorded.set()
            self._recent.update(dict.fromkeys(posting.post_ids))  # Events that live on would fragment the heap.

    async def send(self, posting: Posting, wanted: Callable[[], Awaitable[bool]] | None = None, **message: Any) -> None:
        """Add a post to a message, and keep trying while it is `wanted`."""
        embeds, attempts = message.get("embeds", ()), _Attempts(posting.recorded)
        key = _fingerprint(posting.channel.id, message.get("content", ""), embeds, message.get("reference"))
        nonce, post_id = secrets.randbits(63), None

        async def attempt() -> int | None:
            if attempts.copies:
                return attempts.copies[0]
            if attempts.count and wanted and not await wanted():
                return None
            attempts.count += 1
            self._expected[key] = attempts
            async with asyncio.timeout(TIMEOUT):
                return await self._request(posting, nonce, suppress_embeds=not embeds, **message)

        try:
            if post_id := await retry(self._options, attempt, PASSING_ERRORS, posting.seconds):
                posting.post_ids.append(post_id)
                self._recent[post_id] = posting.recorded
        finally:
            attempts.over = True
            if post_id and attempts.count == 1:  # Nothing else can turn up.
                self._expected.pop(key, None)
            elif isinstance(posting.channel, Channel):
                for copy in set(attempts.copies) - {post_id}:
                    self._tasks.spawn(self.delete(posting.channel, copy))

    def saw(self, post: discord.Message) -> None:
        """Take note of a post of the bot's own. A late copy, of one that has been made again since, is deleted."""
        attempts = self._expected.get(_fingerprint(post.channel.id, post.content, post.embeds, post.reference))
        if attempts and post.id not in self._recent:
            attempts.copies.append(post.id)
            self._recent[post.id] = attempts.recorded
            if attempts.over and isinstance(post.channel, Channel):
                self._tasks.spawn(self.delete(post.channel, post.id))

    async def recorded(self, *post_ids: int) -> None:
        """Wait until those of these posts that the bot has only just made are in the database."""
        for post_id in post_ids:
            if event := self._recent.get(post_id):
                await event.wait()

    async def delete(self, channel: Channel, post_id: int) -> None:
        """Delete a post of the bot's or of its webhook's."""
        await self.edit(channel, post_id, None)

    async def edit(self, channel: Channel, post_id: int, content: str | None) -> bool:
        """Change the text of such a post, or without a text delete it. Tell whether that worked."""

        async def attempt() -> None:
            async with asyncio.timeout(TIMEOUT):
                if not await self._webhooks.edit(channel, post_id, content):
                    post = channel.get_partial_message(post_id)
                    await (post.edit(content=content) if content else post.delete())

        try:
            await retry(self._options, attempt, PASSING_ERRORS)
        except DISCORD_ERRORS as error:
            log_error(error)
            return False
        return True

    async def _request(self, posting: Posting, nonce: int, **message: Any) -> int:
        post_id, channel = None, posting.channel
        if posting.persona and isinstance(channel, Channel):
            post_id = await self._webhooks.send(channel, posting.persona, posting.emotion, **message)
        return post_id or (await channel.send(nonce=nonce, **message)).id


def _fingerprint(
    channel_id: int, content: str, embeds: Sequence[discord.Embed], reference: discord.MessageReference | None
) -> int:
    images = [embed.image.url for embed in embeds]
    return hash((channel_id, content.strip(), reference and reference.message_id, *images))

"""The one webhook in each channel through which personas speak under their own names."""

import re
from typing import Any

import aiohttp
import discord
from cachetools import LRUCache, TTLCache

from bot.concurrency import Locks
from bot.discord.channels import Channel, permissions
from bot.discord.errors import Warnings
from bot.discord.posting.avatars import Avatars
from bot.personas import PersonaCatalog
from personas.emotion import Emotion

Host = discord.TextChannel | discord.VoiceChannel | discord.StageChannel | discord.ForumChannel
NAME = "Mien"
REST_AFTER_REFUSAL = 600
MAX_CACHED = 50_000
UNKNOWN_WEBHOOK, INVALID_TOKEN, INVALID_FORM = 10015, 50027, 50035
THREAD_ERRORS = (10003, 50083, 160005)  # Deleted, archived or locked, which says nothing of the parent's webhook.


def is_webhook_name(name: str) -> bool:
    """Tell whether Discord lets a webhook post under this name."""
    return 1 < len(name) <= 80 and not re.search(r"(?i)discord|clyde|```|\A(?:here|everyone)\Z", name)


def webhook_session() -> aiohttp.ClientSession:
    """Make a session that raises where discord.py would try again.

    After a 5xx answer it would post twice, since a webhook has no nonce. Waiting to change an avatar holds up posts.
    """

    async def raise_early(response: aiohttp.ClientResponse) -> None:
        changes_avatar = response.method == "PATCH" and "messages" not in response.url.parts
        if response.status >= 500 or (response.status == 429 and changes_avatar):
            response.raise_for_status()

    return aiohttp.ClientSession(raise_for_status=raise_early)


class Webhooks:
    """Finds or makes each webhook when it is needed. Their tokens are never stored."""

    def __init__(
        self, client: discord.Client, session: aiohttp.ClientSession, personas: PersonaCatalog, warnings: Warnings
    ) -> None:
        self._client = client
        self._session = session
        self._warnings = warnings
        self._webhooks: LRUCache[int, discord.Webhook] = LRUCache(MAX_CACHED)
        self._avatars = Avatars(personas, MAX_CACHED)
        self._refused: TTLCache[int | str, None] = TTLCache(MAX_CACHED, REST_AFTER_REFUSAL)  # Channels and names.
        self._in_use = Locks()  # Threads share their parent's webhook, and may have other personas.

    def forget(self, channel_id: int) -> None:
        """Look a channel's webhook up afresh next time, since it may have been moved or deleted."""
        self._webhooks.pop(channel_id, None)
        self._refused.pop(channel_id, None)

    def forget_all(self) -> None:
        """Look every webhook up afresh, as after a time without events."""
        self._webhooks.clear()

    async def send(self, channel: Channel, name: str, emotion: Emotion, **message: Any) -> int | None:
        """Post as a persona and give the post's id, or None where that can't be done."""
        host = channel.parent if isinstance(channel, discord.Thread) else channel
        if not isinstance(host, Host) or not is_webhook_name(name) or not permissions(host).manage_webhooks:
            return None
        if host.id in self._refused or name in self._refused:
            return None
        if isinstance(channel, discord.Thread):
            message["thread"] = channel
        async with self._in_use[host.id]:
            for _ in range(2):
                try:
                    webhook = await self._find(host) or self._keep(host, await host.create_webhook(name=NAME))
                    await self._avatars.wear(webhook, host.guild.id, name, emotion)
                    return (await webhook.send(username=name, wait=True, **message)).id
                except discord.HTTPException as error:
                    if error.status >= 500:
                        raise
                    if not self._heals(error, host, name):
                        break
        return None

    async def edit(self, channel: Channel, post_id: int, content: str | None) -> bool:
        """Change a post's text, or without a text delete it, and tell whether it was this channel's webhook's."""
        host = channel.parent if isinstance(channel, discord.Thread) else channel
        if not isinstance(host, Host) or not permissions(host).manage_webhooks:
            return False
        thread = channel if host is not channel else discord.utils.MISSING
        try:
            if (webhook := await self._find(host)) and content:
                await webhook.edit_message(post_id, content=content, thread=thread)
            elif webhook:
                await webhook.delete_message(post_id, thread=thread)
        except discord.NotFound:
            return False
        return webhook is not None

    def _heals(self, error: discord.HTTPException, host: Host, name: str) -> bool:
        """Take note of a refusal, and tell whether a new webhook would help."""
        if error.code in (UNKNOWN_WEBHOOK, INVALID_TOKEN):
            self.forget(host.id)
            return True
        # Repeating a refused request for every message would get the machine banned.
        if error.code == INVALID_FORM and "username" in error.text:
            self._refused[name] = None
        elif error.code not in THREAD_ERRORS:
            self._refused[host.id] = None
        self._warnings.warn(f"Speaking as the bot in channel {host.id}: Discord refused its webhook ({error.code}).")
        return False

    async def _find(self, host: Host) -> discord.Webhook | None:
        if webhook := self._webhooks.get(host.id):
            return webhook
        for webhook in await host.webhooks():
            if webhook.token and webhook.user == self._client.user:
                return self._keep(host, webhook)
        return None

    def _keep(self, host: Host, webhook: discord.Webhook) -> discord.Webhook:
        assert webhook.token
        kept = discord.Webhook.partial(webhook.id, webhook.token, session=self._session, client=self._client)
        return self._webhooks.setdefault(host.id, kept)

"""Everything that the bot posts in a channel. The client's `allowed_mentions` keeps all of it from pinging."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import aiohttp
import discord

from bot import metrics
from bot.conversation import Conversation, Said
from bot.discord import buttons
from bot.discord.channels import Channel, permissions
from bot.discord.markdown import escaped, unmasked
from bot.discord.reactions import AGAIN, DOWN, UP
from bot.discord.splitting import split
from bot.discord.troubles import DISCORD_TROUBLE, log_trouble
from bot.discord.webhooks import Webhooks
from bot.replier import RETRIABLE
from bot.signs import ai_notice, sign
from db.errors import DatabaseError

if TYPE_CHECKING:
    from bot.discord.client import MienBot

MAX_IMAGES, MAX_URL = 10, 2000
_IMAGE_URL = re.compile(r"https?://[\w-]+(?:\.[\w-]+)+(?::\d+)?/\S{0,1700}")  # Discord refuses a post with any other.
_NEVER_SENT = (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError, DatabaseError)


class Speaker:
    def __init__(self, bot: "MienBot") -> None:
        self._bot = bot
        self.webhooks = Webhooks(bot)

    async def say(self, channel: Channel, conversation: Conversation, said: Said) -> bool:
        """Post a persona's message, record the posts that show it, and tell whether there are any."""
        name, post_ids = conversation.persona.name, []
        *opening, last = pieces(said.text, _footer(name, said))
        offer = {"view": buttons.view(said.answer.buttons)} if said.answer and said.answer.buttons else {}
        try:
            for piece in opening:
                post_ids.append(await self._post(channel, name, content=piece))
            post_ids.append(await self._post(channel, name, content=last, **offer))
            if said.answer and said.answer.images:
                post_ids += await self._show(channel, name, said.answer.images[:MAX_IMAGES])
        except DISCORD_TROUBLE as error:
            log_trouble(error)
        if not post_ids:
            await conversation.discard(said)
            return False
        replaced = await self._bot.patiently(lambda: conversation.delivered(said, post_ids))
        if said.answer:
            metrics.REPLIES.labels(said.answer.kind).inc()
            self._bot.tasks.spawn(self._offer_reactions(channel, post_ids[-1], said.answer.kind))
        for post_id in replaced:
            await self.delete(channel, post_id)
        return True

    async def notify(self, channel: discord.abc.Messageable, text: str) -> None:
        """Post as the bot itself, outside any conversation."""
        try:
            for piece in split(text):
                await channel.send(piece, suppress_embeds=True)
        except DISCORD_TROUBLE as error:
            log_trouble(error)

    async def _post(self, channel: Channel, name: str, **message: Any) -> int:
        """Post, and wait out a short loss of the network. Only a request that was never sent is safe to repeat."""
        message["suppress_embeds"] = "embeds" not in message

        async def send() -> int:
            return await self.webhooks.send(channel, name, **message) or (await channel.send(**message)).id

        return await self._bot.patiently(send, _NEVER_SENT)

    async def _show(self, channel: Channel, name: str, images: Sequence[str]) -> list[int]:
        """Post images apart from the text, whose own links get no previews."""
        if permissions(channel).embed_links and all(map(_IMAGE_URL.fullmatch, images)):
            return [await self._post(channel, name, embeds=[discord.Embed().set_image(url=url) for url in images])]
        links = pieces("\n".join(url[:MAX_URL] for url in images))
        return [await self._post(channel, name, content=piece) for piece in links]

    async def delete(self, channel: Channel, post_id: int) -> None:
        try:
            if not await self.webhooks.delete(channel, post_id):
                await channel.get_partial_message(post_id).delete()
        except DISCORD_TROUBLE as error:
            log_trouble(error)

    async def _offer_reactions(self, channel: Channel, post_id: int, kind: str) -> None:
        held = permissions(channel)
        if kind == "crisis" or not (held.add_reactions and held.read_message_history):
            return
        with suppress(discord.NotFound, discord.Forbidden):  # Deleted already, or the other person blocks the bot.
            for emoji in (UP, DOWN, AGAIN) if kind in RETRIABLE else (UP, DOWN):
                await channel.get_partial_message(post_id).add_reaction(emoji)


def pieces(text: str, footer: str = "") -> list[str]:
    """Give the posts that show a persona's text."""
    return split(unmasked(text), footer)


def _footer(name: str, said: Said) -> str:
    """Write the small print. It names the persona, since the post may go out under the bot's name."""
    parts = [f"{ai_notice(escaped(name))} See /privacy" if said.disclose else escaped(name)]
    if said.answer:
        parts.append(sign(said.answer.reply.emotion))
    return f"-# {' · '.join(parts)}"

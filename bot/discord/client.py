"""The connection to Discord, which hands each event to the part that deals with it."""

import asyncio
import logging
import sys
from collections.abc import Coroutine
from dataclasses import replace
from typing import Any

import discord

from bot.conversation import Conversation
from bot.discord import buttons, catch_up, digest, reactions
from bot.discord.answering import Answering
from bot.discord.cast import Cast
from bot.discord.channels import Channel, permissions, place_of
from bot.discord.commands.tree import Commands
from bot.discord.intake import Intake
from bot.discord.options import BotOptions
from bot.discord.setup import INTENTS
from bot.discord.speaker import Speaker
from bot.discord.troubles import log_trouble
from bot.jobs import Jobs
from bot.locks import Locks
from bot.replier import Replier
from db import places, privacy
from db.engine import Database
from db.places import ChannelSettings, Place
from personas.errors import PersonaError
from personas.library import Library

log = logging.getLogger(__name__)


class MienBot(discord.Client):
    """Each handler takes `in_order[channel]` before all else, so a channel's events apply in the order they came."""

    def __init__(self, database: Database, replier: Replier, library: Library, options: BotOptions) -> None:
        super().__init__(intents=INTENTS, allowed_mentions=discord.AllowedMentions.none(), max_messages=None)
        self.database = database
        self.replier = replier
        self.options = options
        self.cast = Cast(database, library)
        self.in_order = Locks()
        self.intake = Intake(self)
        self.answering = Answering(self)
        self.speaker = Speaker(self)
        self.jobs = Jobs(database, options.keep_days, lambda: digest.send_all(self), self.purge)
        self.tree = Commands(self)
        self._tasks: set[asyncio.Task[None]] = set()
        self._warned: set[str] = set()

    async def setup_hook(self) -> None:
        await self.tree.sync()
        self.jobs.start()

    async def close(self) -> None:
        await self.jobs.stop()
        for task in self._tasks:
            if not task.cancelling():  # A second cancel, while a query is being cut short, hangs aiosqlite.
                task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await super().close()

    async def settings(self, place: Place) -> ChannelSettings:
        """Read a channel's settings. Only direct messages are on until someone says otherwise."""
        async with self.database.reading() as connection:
            settings = await places.settings(connection, place)
        if place.bot_id:
            return settings
        enabled = settings.enabled is not False and not self.options.ignore_dms
        return replace(settings, enabled=enabled, persona=settings.persona or self.options.dm_persona)

    async def conversation(self, channel: Channel, user_id: int | None = None) -> Conversation | None:
        """Give a channel's conversation, if the bot is to take part in one there."""
        place = place_of(channel, user_id)
        settings = await self.settings(place)
        if not settings.enabled or settings.paused or not settings.persona:
            return None
        if not permissions(channel).send_messages:
            self.warn_once(f"Channel {channel.id} is on, but the bot lacks Send Messages (in Threads) there.")
            return None
        try:
            persona = await self.cast.get(place, settings.persona)
        except PersonaError:
            self.warn_once(f"The persona of channel {channel.id} is gone. Choose another with /persona set.")
            return None
        return Conversation(self.database, self.replier, place, persona, settings)

    def spawn(self, work: Coroutine[Any, Any, None]) -> None:
        """Run something in the background until it ends or the bot stops."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._finished)

    def purge(self) -> None:
        """Have the route forget, in the background, whatever has been deleted."""
        self.spawn(self.replier.purge())

    def warn_once(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            log.warning(message)

    def _finished(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log_trouble(error)

    async def on_error(self, event_method: str, /, *args: Any, **kwargs: Any) -> None:
        if error := sys.exception():
            log_trouble(error)

    async def on_ready(self) -> None:
        log.info("Online as %s in %d servers. Turn a channel on with /persona set.", self.user, len(self.guilds))
        self.speaker.webhooks.forget_all()
        self.spawn(catch_up.catch_up(self))

    async def on_message(self, message: discord.Message) -> None:
        async with self.in_order[message.channel.id]:
            await self.intake.created(message)

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        if interaction.type is discord.InteractionType.component:
            await buttons.clicked(self, interaction)

    async def on_raw_message_edit(self, event: discord.RawMessageUpdateEvent) -> None:
        async with self.in_order[event.channel_id]:
            await self.intake.edited(event.message)

    async def on_raw_message_delete(self, event: discord.RawMessageDeleteEvent) -> None:
        async with self.in_order[event.channel_id]:
            await self.intake.deleted({event.message_id})

    async def on_raw_bulk_message_delete(self, event: discord.RawBulkMessageDeleteEvent) -> None:
        async with self.in_order[event.channel_id]:
            await self.intake.deleted(event.message_ids)

    async def on_raw_reaction_add(self, event: discord.RawReactionActionEvent) -> None:
        async with self.in_order[event.channel_id]:
            await reactions.added(self, event)

    async def on_raw_reaction_remove(self, event: discord.RawReactionActionEvent) -> None:
        async with self.in_order[event.channel_id]:
            await reactions.removed(self, event)

    async def on_raw_reaction_clear(self, event: discord.RawReactionClearEvent) -> None:
        async with self.in_order[event.channel_id]:
            await reactions.cleared(self, event.message_id)

    async def on_raw_reaction_clear_emoji(self, event: discord.RawReactionClearEmojiEvent) -> None:
        async with self.in_order[event.channel_id]:
            await reactions.cleared(self, event.message_id, str(event.emoji))

    async def on_webhooks_update(self, channel: discord.abc.GuildChannel) -> None:
        self.speaker.webhooks.forget(channel.id)

    async def on_guild_channel_delete(self, channel: discord.abc.GuildChannel) -> None:
        await self.intake.channel_deleted(channel.id)

    async def on_raw_thread_delete(self, event: discord.RawThreadDeleteEvent) -> None:
        await self.intake.channel_deleted(event.thread_id)

    async def on_guild_remove(self, guild: discord.Guild) -> None:
        for channel in (*guild.channels, *guild.threads):
            async with self.in_order[channel.id]:
                pass  # A message that is still being stored would bring the server's record back.
        await privacy.request(self.database, "forget-server", guild.id)
        self.purge()

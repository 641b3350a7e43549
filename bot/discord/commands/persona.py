"""/persona."""

import asyncio
import io
import random
import re
from dataclasses import dataclass, field

import discord
from discord import Interaction, app_commands
from discord.ext.commands import Cog

from bot.avatars import NewAvatars, pack_avatars, read_with_avatars
from bot.channels import Channels
from bot.discord.channels import Channel, Configurable, permissions
from bot.discord.commands.context import (
    TARGET_HELP,
    Target,
    choices,
    here,
    managed_channel,
    managed_server,
    respond,
    user_of,
)
from bot.discord.commands.persona_files import downloaded, exported, left_unused, uploaded_avatar
from bot.discord.commands.persona_form import OpenForm, PersonaForm
from bot.discord.conversations import Conversations
from bot.discord.events.queue import EventQueue
from bot.discord.formatting import escaped
from bot.discord.posting.speaker import Speaker
from bot.discord.posting.webhooks import is_webhook_name
from bot.discord.setup import missing_permissions
from bot.errors import Refusal
from bot.limits import Allowance, persona_allowance
from bot.nlg.client import NlgClient
from bot.options import BotOptions
from bot.persona_drafts import MAX_IDEA, draft_persona
from bot.personas import PersonaCatalog
from personas.avatars.packs import read_pack
from personas.emotion import Emotion
from personas.files import read_persona, validate, with_lore
from personas.persona import Persona

SHOWN_CHARACTERS = 1500


@dataclass(eq=False)
class PersonaCommands(Cog):
    """Turning channels on, and a server's own personas."""

    _queue: EventQueue
    _conversations: Conversations
    _channels: Channels
    _personas: PersonaCatalog
    _speaker: Speaker
    _options: BotOptions
    _nlg: NlgClient
    _allowance: Allowance = field(default_factory=persona_allowance)

    group = app_commands.Group(name="persona", description="Choose, make and share characters")

    async def _any_name(self, interaction: Interaction, typed: str) -> list[app_commands.Choice[str]]:
        return choices(await self._personas.names(here(interaction)), typed)

    async def _own_name(self, interaction: Interaction, typed: str) -> list[app_commands.Choice[str]]:
        return choices(await self._personas.own_names(here(interaction)), typed)

    async def _present_name(self, interaction: Interaction, typed: str) -> list[app_commands.Choice[str]]:
        return choices(await self._channels.cast(here(interaction)), typed)

    @group.command(name="set")
    @app_commands.describe(name="The persona", channel=TARGET_HELP)
    @app_commands.autocomplete(name=_any_name)
    async def set_(self, interaction: Interaction, name: str, channel: Target = None) -> None:
        """Turn a channel on, with this persona alone."""
        await self._turn_on(interaction, name, channel)

    @group.command()
    @app_commands.describe(name="The persona", channel=TARGET_HELP)
    @app_commands.autocomplete(name=_any_name)
    async def add(self, interaction: Interaction, name: str, channel: Target = None) -> None:
        """Bring a further persona into a channel. The one who is spoken to answers."""
        target, place = managed_channel(interaction, channel)
        if not await self._channels.cast(place):
            await self._turn_on(interaction, name, channel)
            return
        persona = await self._personas.get(place, name)
        await self._channels.add_persona(place, persona.name)
        cast = escaped(", ".join(await self._channels.cast(place)))
        await respond(interaction, "\n".join([f"Here now: **{cast}**.", *_obstacles(target, persona)]))

    @group.command()
    @app_commands.describe(name="A persona who is there", channel=TARGET_HELP)
    @app_commands.autocomplete(name=_present_name)
    async def remove(self, interaction: Interaction, name: str, channel: Target = None) -> None:
        """Take a persona out of a channel. The others keep the history."""
        target, place = managed_channel(interaction, channel)
        async with self._queue.turn(target.id):
            staying = escaped(", ".join(await self._channels.remove_persona(place, name)))
        await respond(interaction, f"Here now: **{staying}**." if staying else "The channel is off.")

    @group.command(name="random")
    @app_commands.describe(channel=TARGET_HELP)
    async def random_(self, interaction: Interaction, channel: Target = None) -> None:
        """Turn a channel on, with a different persona picked at random."""
        _, place = managed_channel(interaction, channel)
        current = (await self._channels.settings(place)).persona or ""
        others = [name for name in await self._personas.names(place) if name.casefold() != current.casefold()]
        await self._turn_on(interaction, random.choice(others), channel)

    @group.command()
    @app_commands.describe(channel=TARGET_HELP)
    async def off(self, interaction: Interaction, channel: Target = None) -> None:
        """Turn a channel off: nothing more is answered or stored there."""
        _, place = managed_channel(interaction, channel)
        await self._channels.configure(place, enabled=False, notice=None)
        await respond(interaction, "The channel is off.")

    @group.command()
    @app_commands.describe(name="The persona. This channel's if left out")
    @app_commands.autocomplete(name=_any_name)
    async def show(self, interaction: Interaction, name: str | None = None) -> None:
        """Show a persona's facts."""
        persona = await self._named_or_current(interaction, name)
        lines = _described(persona)
        if not name:
            settings = await self._channels.settings(here(interaction))
            lines.append(f"-# Emotion: {settings.emotion} · Mode: {settings.mode}" + " · Paused" * settings.paused)
        await respond(interaction, "\n".join(lines))

    @group.command(name="list")
    async def list_(self, interaction: Interaction) -> None:
        """List the personas that can be used here."""
        place = here(interaction)
        own = await self._personas.own_names(place)
        groups = {
            "Made here": own,
            "Ready-made": [name for name in await self._personas.names(place) if name not in own],
        }
        lines = [f"**{title}:** {escaped(', '.join(names))}" for title, names in groups.items() if names]
        await respond(interaction, "\n".join(lines))

    @group.command(extras={"form": True})
    @app_commands.describe(
        idea="One line to draft it from, such as: a grumpy lighthouse keeper. Without one, the form starts empty",
        name="Its name",
        avatar="Its picture",
    )
    async def create(
        self,
        interaction: Interaction,
        idea: app_commands.Range[str, 1, MAX_IDEA] | None = None,
        name: app_commands.Range[str, 1, 80] | None = None,
        avatar: discord.Attachment | None = None,
    ) -> None:
        """Make a persona for this server."""
        place, persona = managed_server(interaction), validate({"name": name}) if name else None
        if not (idea or avatar):
            await interaction.response.send_modal(PersonaForm(self._personas, persona, None, is_new=True))
            return
        await interaction.response.defer(ephemeral=True, thinking=True)
        self._spend(interaction)
        picture = await uploaded_avatar(avatar) if avatar else None
        if idea:
            persona = await draft_persona(self._nlg, idea, name, await self._personas.names(place))
        lines = (
            [*_described(persona), *map(escaped, persona.greetings)] if persona and idea else ["The picture is ready."]
        )
        button = OpenForm(lambda: PersonaForm(self._personas, persona, picture, is_new=True))
        text = f"{'\n'.join(lines)[:SHOWN_CHARACTERS]}\n-# Nothing is saved yet."
        await interaction.followup.send(text, view=button, ephemeral=True, suppress_embeds=True)

    @group.command(extras={"form": True})
    @app_commands.describe(name="The persona. This channel's if left out", avatar="A new picture, in place of the form")
    @app_commands.autocomplete(name=_any_name)
    async def edit(
        self, interaction: Interaction, name: str | None = None, avatar: discord.Attachment | None = None
    ) -> None:
        """Change a persona, for this server only."""
        place, persona = managed_server(interaction), await self._named_or_current(interaction, name)
        if not avatar:
            await interaction.response.send_modal(PersonaForm(self._personas, persona, None, is_new=False))
            return
        await interaction.response.defer(ephemeral=True, thinking=True)
        self._spend(interaction)
        await self._personas.save(place, persona, {Emotion.NEUTRAL: await uploaded_avatar(avatar)})
        await respond(interaction, f"**{escaped(persona.name)}** has a new picture.")

    @group.command()
    @app_commands.describe(
        name="The persona. This channel's if left out",
        pack="A zip of pictures named for emotions, as SillyTavern's are, or one such picture",
        clear="Remove the avatars that it has, but for the neutral one",
    )
    @app_commands.autocomplete(name=_any_name)
    async def avatars(
        self,
        interaction: Interaction,
        name: str | None = None,
        pack: discord.Attachment | None = None,
        clear: bool = False,
    ) -> None:
        """Give a persona an avatar for each emotion, or list those that it has."""
        place, persona = managed_server(interaction), await self._named_or_current(interaction, name)
        pictures, unused = NewAvatars({}, [])
        if pack:
            self._spend(interaction)
            data = await downloaded(pack)
            pictures, unused = await asyncio.to_thread(lambda: pack_avatars(read_pack(data, pack.filename)))
            persona = await self._personas.get(place, persona.name)  # It may have been edited meanwhile.
        if pack or clear:
            await self._personas.save(place, persona, pictures, replace=clear)
        emotions = ", ".join(sorted(await self._personas.avatars(place.server_id, persona.name))) or "none"
        await respond(interaction, f"Avatars of **{escaped(persona.name)}**: {emotions}.{left_unused(unused)}")

    @group.command()
    @app_commands.describe(file="A lorebook, or a card that has one", name="The persona. This channel's if left out")
    @app_commands.autocomplete(name=_any_name)
    async def lore(self, interaction: Interaction, file: discord.Attachment, name: str | None = None) -> None:
        """Add a lorebook to a persona, for this server only."""
        place, name = managed_server(interaction), (await self._named_or_current(interaction, name)).name
        self._spend(interaction)
        book, unused, _ = await asyncio.to_thread(read_persona, await downloaded(file), file.filename, name)
        persona = await asyncio.to_thread(with_lore, await self._personas.get(place, name), book)
        await self._personas.save(place, persona)
        await respond(interaction, f"Lore entries of **{escaped(name)}**: {len(persona.lore)}.{left_unused(unused)}")

    @group.command(name="import")
    @app_commands.describe(
        file="YAML, text with a fact on each line, or a character card as JSON, PNG, WebP or CHARX",
        name="A name in place of the file's",
        replace="Replace a persona that has the same name",
    )
    async def import_(
        self, interaction: Interaction, file: discord.Attachment, name: str | None = None, replace: bool = False
    ) -> None:
        """Add a persona from a file or a character card."""
        place = managed_server(interaction)
        self._spend(interaction)
        persona, new = await asyncio.to_thread(read_with_avatars, await downloaded(file), file.filename, name)
        if not replace and await self._personas.has(place, persona.name):
            raise Refusal(
                f"There is already a persona named {persona.name}. Give another name, or set replace to True."
            )
        await self._personas.save(place, persona, new.pictures, replace=new.has_emotions)
        left_out = left_unused(new.unused)
        await respond(interaction, f"Imported **{escaped(persona.name)}**. Use it with /persona set.{left_out}")

    @group.command()
    @app_commands.describe(name="The persona. This channel's if left out")
    @app_commands.autocomplete(name=_any_name)
    async def export(self, interaction: Interaction, name: str | None = None) -> None:
        """Get a persona as Mien's YAML, and as a character card for SillyTavern."""
        persona = await self._named_or_current(interaction, name)
        pictures = await self._personas.pictures(here(interaction).server_id, persona.name)
        files = await asyncio.to_thread(exported, persona, pictures)
        filename = "-".join(re.findall(r"[a-z0-9]+", persona.name.lower())) or "persona"
        text = f"**{escaped(persona.name)}**. The PNG and the JSON are the same card, for SillyTavern."
        await respond(interaction, text, *(discord.File(io.BytesIO(files[each]), filename + each) for each in files))

    @group.command()
    @app_commands.describe(name="One of this server's own personas")
    @app_commands.autocomplete(name=_own_name)
    async def delete(self, interaction: Interaction, name: str) -> None:
        """Delete one of this server's personas."""
        place = managed_server(interaction)
        persona = await self._personas.get(place, name)
        turned_off = await self._personas.delete(place, persona.name)
        await respond(interaction, f"Deleted **{escaped(persona.name)}**. Channels turned off: {turned_off}.")

    def _spend(self, interaction: Interaction) -> None:
        self._allowance.check(user_of(interaction))
        self._allowance.spend(interaction.user.id)

    async def _named_or_current(self, interaction: Interaction, name: str | None) -> Persona:
        place = here(interaction)
        settings = await self._channels.settings(place)
        if name := name or (settings.persona if settings.enabled else None):
            return await self._personas.get(place, name)
        raise Refusal("This channel has no persona. Name one, or use /persona set.")

    async def _turn_on(self, interaction: Interaction, name: str, target: Target) -> None:
        channel, place = managed_channel(interaction, target)
        if not interaction.guild and self._options.ignore_dms:
            raise Refusal("This bot doesn't take direct messages.")
        persona, before = await self._personas.get(place, name), await self._channels.settings(place)
        if isinstance(channel, discord.Thread) and channel.is_private() and not channel.me:
            await _join(channel)
        await self._channels.configure(place, enabled=True, persona=persona.name, guests=None)
        if isinstance(channel, Channel) and permissions(channel).send_messages:
            await self._introduce(interaction, channel)
        lines = [f"**{escaped(persona.name)}** is on.", *_obstacles(channel, persona)]
        lines += ["It answers when it is spoken to. /settings changes that."] * (before.mode == "natural")
        await respond(interaction, "\n".join(lines + ["The server is paused: use /resume."] * before.paused))

    async def _introduce(self, interaction: Interaction, channel: Channel) -> None:
        user = user_of(interaction)
        async with self._queue.turn(channel.id):
            conversation = await self._conversations.of(channel, user.id)
            if (
                conversation
                and await self._speaker.give_notice(channel, conversation)
                and (greeting := await conversation.greet(user))
            ):
                await self._speaker.say(channel, conversation, greeting)


def _described(persona: Persona) -> list[str]:
    facts = "\n".join(f"- {escaped(fact)}" for fact in persona.facts)
    lines = [f"**{escaped(persona.name)}**", facts[:SHOWN_CHARACTERS]]
    more = (persona.lore, persona.examples, persona.system_prompt, persona.post_history_instructions)
    if len(facts) > SHOWN_CHARACTERS or any(more):
        lines.append("… /persona export has the rest.")
    return lines + [f"Temperament: {', '.join(persona.temperament)}"] * bool(persona.temperament)


async def _join(thread: discord.Thread) -> None:
    """Join a private thread, of which the bot otherwise hears nothing."""
    try:
        await thread.join()
    except discord.Forbidden, discord.NotFound:
        raise Refusal("The bot isn't in this private thread. Mention it here, which adds it, and try again.") from None


def _obstacles(channel: Configurable, persona: Persona) -> list[str]:
    if isinstance(channel, discord.DMChannel):
        return []
    refused = [] if is_webhook_name(persona.name) else ["Discord won't show that name, so it speaks as the bot."]
    return missing_permissions(channel) + refused

"""An assistant's buttons. Their payloads are in the database, so they can be long, and outlast this process."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import discord

from bot.conversation import User
from bot.discord.channels import Channel
from bot.discord.splitting import length
from bot.replier import Button

if TYPE_CHECKING:
    from bot.discord.client import MienBot

MAX_BUTTONS, MAX_LABEL = 25, 80
PREFIX = "choice:"
NOT_OFFERED = "That button was for someone else, or can't be used any more. Write a message instead."


def view(buttons: Sequence[Button], chosen: int | None = None) -> discord.ui.View:
    """Lay the buttons out. Once one is chosen, they only show the choice."""
    layout = discord.ui.View(timeout=None)
    for index, button in enumerate(buttons[:MAX_BUTTONS]):
        style = discord.ButtonStyle.primary if index == chosen else discord.ButtonStyle.secondary
        label, disabled = _label(button.title), chosen is not None
        layout.add_item(discord.ui.Button(label=label, custom_id=f"{PREFIX}{index}", style=style, disabled=disabled))
    layout.stop()  # The library would keep a live view in memory for ever.
    return layout


async def clicked(bot: "MienBot", interaction: discord.Interaction) -> None:
    """Take a click as that person's next message."""
    data: Any = interaction.data
    custom_id, channel, post = data["custom_id"], interaction.channel, interaction.message
    if not custom_id.startswith(PREFIX) or not isinstance(channel, Channel) or not post:
        return
    await interaction.response.defer()  # The channel's turn may take longer than Discord waits.
    index, user = int(custom_id.removeprefix(PREFIX)), User(interaction.user.id, interaction.user.display_name)
    async with bot.in_order[channel.id]:
        conversation = await bot.conversation(channel, user.id)
        offered = await conversation.choose(user, post.id, index) if conversation else None
    if not offered:
        await interaction.followup.send(NOT_OFFERED, ephemeral=True)
        return
    bot.answering.answer(channel)
    await interaction.edit_original_response(view=view(offered, index))


def _label(title: str) -> str:
    label = title[:MAX_LABEL]
    while length(label) > MAX_LABEL:
        label = label[:-1]
    return label

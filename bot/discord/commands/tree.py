"""The list of commands, and what happens around each."""

from typing import TYPE_CHECKING

import discord
from discord import app_commands

from bot.discord.commands import channel, feedback, persona, privacy, server
from bot.discord.commands.context import Interaction, explain
from bot.discord.troubles import DISCORD_TROUBLE, log_trouble

if TYPE_CHECKING:
    from bot.discord.client import MienBot


class Commands(app_commands.CommandTree["MienBot"]):
    def __init__(self, bot: "MienBot") -> None:
        super().__init__(
            bot,
            allowed_contexts=app_commands.AppCommandContext(guild=True, dm_channel=True),
            allowed_installs=app_commands.AppInstallationType(guild=True),
        )
        for module in (persona, channel, server, feedback, privacy):
            for command in module.COMMANDS:
                self.add_command(command)

    async def interaction_check(self, interaction: Interaction, /) -> bool:
        """Acknowledge a command before any work, as Discord allows 3 seconds. A form must be the first answer."""
        command = interaction.command
        if (
            interaction.type is discord.InteractionType.application_command
            and command
            and not command.extras.get("form")
        ):
            try:
                await interaction.response.defer(ephemeral=True, thinking=True)
            except DISCORD_TROUBLE as error:  # Too late, or a repeat of one that is being handled.
                log_trouble(error)
                return False
        return True

    async def on_error(self, interaction: Interaction, error: app_commands.AppCommandError, /) -> None:
        try:
            await explain(interaction, error.__cause__ or error)
        except DISCORD_TROUBLE as trouble:
            log_trouble(trouble)

"""Keeping text from acting as Discord's markup."""

import discord


def escaped(text: str) -> str:
    """Show text exactly as it is written."""
    return discord.utils.escape_markdown(text, ignore_links=False).replace("<", "\\<")


def unmasked(text: str) -> str:
    """Keep a persona's *narration*, but let no link hide its address."""
    return text.replace("](", "] (")

"""Discord's markup, turned into what a person sees."""

import re
from datetime import UTC, datetime

import discord

_MARKUP = re.compile(
    r"<@!?(?P<user>\d{1,20})>|<@&(?P<role>\d{1,20})>|<#(?P<channel>\d{1,20})>|<a?(?P<emoji>:\w+:)\d+>"
    r"|<(?P<command>/[-\w ]{1,100}):\d+>|<t:(?P<time>\d{1,10})(?::\w)?>"
    r"|<?https?://(?:[^\s/@]{1,200}@)?(?:www\.)?(?P<host>[\w-]+(?:\.[\w-]+)*)(?:[^\s<>]*[^\s<>.,;:!?)])?>?"
)


def readable(message: discord.Message, bot_id: int, persona_name: str) -> str:
    """Give a message's text for the model, in which the bot goes by the persona's name."""
    guild = message.guild
    names = {user.id: f"@{user.display_name}" for user in message.mentions} | {bot_id: persona_name}
    if guild and guild.self_role:
        names[guild.self_role.id] = persona_name

    def spell(found: re.Match[str]) -> str:
        value = found[found.lastgroup or 0]
        match found.lastgroup:
            case "user":
                return names.get(int(value), "@someone")
            case "role":
                role = guild and guild.get_role(int(value))
                return names.get(int(value), f"@{role or 'role'}")
            case "channel":
                return f"#{(guild and guild.get_channel_or_thread(int(value))) or 'channel'}"
            case "time":
                return f"{datetime.fromtimestamp(int(value), UTC):%d %B %Y, %H:%M} UTC"
            case "host":
                return f"[link to {value}]"
        return value

    attached = [f"[{_kind(attachment)}]" for attachment in message.attachments]
    stickers = [f"[sticker: {sticker.name}]" for sticker in message.stickers]
    return " ".join([_MARKUP.sub(spell, message.content), *attached, *stickers]).strip()


def _kind(attachment: discord.Attachment) -> str:
    kind = (attachment.content_type or "").partition("/")[0]
    return kind if kind in ("image", "video", "audio") else "file"

"""The files that /persona takes and gives."""

import asyncio
import io
import zipfile
from contextlib import suppress

import discord

from bot.avatars import AVATAR_SIDE
from bot.discord.formatting import escaped
from bot.discord.posting.avatars import default_avatar
from bot.errors import Refusal
from bot.pictures import MAX_BYTES, shrunk
from personas.archives import MAX_ARCHIVE_BYTES
from personas.cards.containers import MAX_FILE_BYTES
from personas.cards.export import to_json, to_png
from personas.emotion import Emotion
from personas.files import to_yaml
from personas.persona import Persona


async def downloaded(file: discord.Attachment) -> bytes:
    """Fetch a persona file or a pack, unless it is too large."""
    limit = MAX_ARCHIVE_BYTES if file.filename.lower().endswith((".zip", ".charx")) else MAX_FILE_BYTES
    if file.size > limit:
        raise Refusal(f"That file is larger than {limit // 2**20} MiB.")
    return await file.read()


async def uploaded_avatar(file: discord.Attachment) -> bytes:
    """Fetch a picture, and make an avatar of it."""
    if file.size > MAX_BYTES:
        raise Refusal(f"That picture is larger than {MAX_BYTES // 2**20} MiB.")
    return await asyncio.to_thread(shrunk, await file.read(), AVATAR_SIDE, "PNG")


def left_unused(unused: list[str]) -> str:
    """Write the line that names the unused parts of a file, if it has any."""
    return f"\nLeft unused: {escaped(', '.join(unused))}." if unused else ""


def exported(persona: Persona, avatars: dict[Emotion, bytes]) -> dict[str, bytes]:
    """Write a persona in each format, and any avatars for emotions as a pack, by suffix."""
    picture, neutral = default_avatar(persona.name), avatars.get(Emotion.NEUTRAL)
    with suppress(Refusal):
        picture = shrunk(neutral, AVATAR_SIDE, "PNG") if neutral else picture
    files = {".yaml": to_yaml(persona).encode(), ".png": to_png(persona, picture), ".json": to_json(persona)}
    if avatars.keys() - {Emotion.NEUTRAL}:
        with zipfile.ZipFile(pack := io.BytesIO(), "w") as archive:
            for emotion in avatars:
                archive.writestr(f"{emotion}.png", picture if emotion is Emotion.NEUTRAL else avatars[emotion])
        files[".zip"] = pack.getvalue()
    return files

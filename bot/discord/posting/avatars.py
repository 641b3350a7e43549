"""The picture that a webhook wears.

A post can name an avatar only by a public URL, and a bot on its owner's machine has none. So the webhook's own avatar
is changed before the post. Discord publishes no limit for that, which is why changes of emotion are rationed.
"""

import asyncio
import colorsys
import hashlib
import io
import itertools
import time
from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

import aiohttp
import discord
from cachetools import LRUCache
from PIL import Image

from bot.personas import PersonaCatalog
from personas.avatars.labels import nearest
from personas.emotion import Emotion

CHANGES, PERIOD = 10, 60  # Past this many changes in so many seconds, a persona goes back to its neutral picture.


def default_avatar(name: str) -> bytes:
    """Draw a symmetrical pattern, in a colour, that depend only on the name."""
    seed = hashlib.sha256(name.casefold().encode()).digest()
    dark, light = (
        tuple(round(255 * part) for part in colorsys.hls_to_rgb(seed[-1] / 255, lightness, 0.5))
        for lightness in (0.4, 0.92)
    )
    image, file = Image.new("RGB", (9, 9), dark), io.BytesIO()  # A pattern of five, and a margin for a round crop.
    for x, y in itertools.product(range(2, 7), repeat=2):
        image.putpixel((x, y), light if seed[3 * y + abs(x - 4)] % 2 else dark)
    image.resize((144, 144), Image.Resampling.NEAREST).save(file, "PNG")
    return file.getvalue()


class _Picture(NamedTuple):
    persona: str
    emotion: Emotion
    saved_at: float | None


@dataclass
class _State:
    """What one webhook is known to wear, the times of its last changes, and when Discord will take another."""

    worn: _Picture | None = None
    changes: deque[float] = field(default_factory=lambda: deque(maxlen=CHANGES))
    not_before: float = 0


class Avatars:
    """Changes webhooks' avatars. A post waits to lose another persona's picture, but never for an emotion's."""

    def __init__(self, personas: PersonaCatalog, webhooks: int) -> None:
        self._personas = personas
        self._states: LRUCache[int, _State] = LRUCache(webhooks)

    async def wear(self, webhook: discord.Webhook, server_id: int, name: str, emotion: Emotion) -> None:
        """Give a webhook the persona's picture for an emotion, or the nearest that it has."""
        state = self._states.setdefault(webhook.id, _State())
        versions = await self._personas.avatars(server_id, name)
        is_busy = len(state.changes) == CHANGES and time.monotonic() - state.changes[0] < PERIOD
        emotion = Emotion.NEUTRAL if is_busy else nearest(emotion, versions)
        wanted = _Picture(name, emotion, versions.get(emotion))
        is_own = state.worn is not None and state.worn.persona == name
        while state.worn != wanted:
            if (wait := state.not_before - time.monotonic()) > 0:
                if is_own:
                    return
                await asyncio.sleep(wait)
            picture = await self._personas.avatar(server_id, name, emotion) or default_avatar(name)
            try:
                await _change(webhook, state, wanted, picture)
            except discord.HTTPException as error:
                if error.status not in (400, 413):
                    raise
                if is_own:  # Discord also answers 400 to one who changes an avatar too fast.
                    state.not_before = time.monotonic() + PERIOD
                else:
                    await _change(webhook, state, wanted, default_avatar(name))


async def _change(webhook: discord.Webhook, state: _State, wanted: _Picture, picture: bytes) -> None:
    """Try once. After a request that gets no clear answer, what the webhook wears is unknown."""
    before, state.worn = state.worn, None
    try:
        await webhook.edit(avatar=picture)
    except discord.HTTPException:
        state.worn = before
        raise
    except aiohttp.ClientResponseError as error:
        if error.status != 429:
            raise
        wait = float(error.headers.get("Retry-After", PERIOD)) if error.headers else PERIOD
        state.worn, state.not_before = before, time.monotonic() + wait
    else:
        state.worn = wanted
        state.changes.append(time.monotonic())

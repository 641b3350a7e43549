"""The personas that one server can use: its own, then the operator's and the bundled ones."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass

from db.chat import personas
from db.chat.rows import Place
from db.database import Database
from personas.emotion import Emotion
from personas.errors import PersonaError
from personas.library import Library
from personas.persona import Persona

MAX_OWN = 100


@dataclass(frozen=True)
class PersonaCatalog:
    """Each server's own personas, in front of the library's."""

    _database: Database
    _library: Library

    async def get(self, place: Place, name: str) -> Persona:
        """Find a persona by name, in any letter case."""
        own = await personas.definition(self._database, place.server_id, name.strip())
        try:
            # Either can be slow for a huge persona.
            if own:
                return await asyncio.to_thread(Persona.model_validate, own)
            return await asyncio.to_thread(self._library.get, name)
        except PersonaError:
            # The library's own message may name the operator's files.
            raise PersonaError(f"There is no persona named {name[:80]} here. /persona list shows them.") from None

    async def own_names(self, place: Place) -> list[str]:
        """List the personas that a server has made."""
        return await personas.names(self._database, place.server_id)

    async def names(self, place: Place) -> list[str]:
        """List all that a server can use."""
        shared = await asyncio.to_thread(self._library.names)
        names = {name.casefold(): name for name in (*shared, *await self.own_names(place))}
        return [names[key] for key in sorted(names)]

    async def has(self, place: Place, name: str) -> bool:
        """Tell whether a name is taken."""
        return name.casefold() in map(str.casefold, await self.names(place))

    async def save(
        self, place: Place, persona: Persona, pictures: Mapping[Emotion, bytes] | None = None, *, replace: bool = False
    ) -> None:
        """Store one of the server's own, and add to its avatars. With `replace`, the others go, but the neutral one."""
        definition = persona.model_dump(mode="json", exclude_defaults=True)
        if (pictures or replace) and not await personas.avatar_versions(self._database, place.server_id, persona.name):
            shared = await self.pictures(place.server_id, persona.name)  # Its own will hide these from now on.
            kept = {each: shared[each] for each in shared if each is Emotion.NEUTRAL or not replace}
            pictures = {**kept, **(pictures or {})}
        by_name = {emotion.value: picture for emotion, picture in (pictures or {}).items()}
        if not await personas.save(self._database, place, definition, by_name, MAX_OWN, replace_avatars=replace):
            raise PersonaError(f"A server can have {MAX_OWN} personas of its own. Delete one first.")

    async def delete(self, place: Place, name: str) -> int:
        """Delete one of the server's own, turn off the channels that use it, and count those."""
        if name not in await self.own_names(place):
            raise PersonaError(f"{name} is ready-made, and can't be deleted.")
        return await personas.delete(self._database, place.server_id, name)

    async def avatars(self, server_id: int, name: str) -> dict[Emotion, float]:
        """Tell which emotions a persona has pictures for, and when those last changed. A server's own come first."""
        if own := await personas.avatar_versions(self._database, server_id, name):
            return {Emotion(emotion): saved_at for emotion, saved_at in own.items()}
        return await asyncio.to_thread(self._library.avatars.versions, name)

    async def avatar(self, server_id: int, name: str, emotion: Emotion) -> bytes | None:
        """Give a persona's picture for an emotion, if it has one."""
        if await personas.avatar_versions(self._database, server_id, name):
            return await personas.avatar(self._database, server_id, name, emotion.value)
        return await asyncio.to_thread(self._library.avatars.read, name, emotion)

    async def pictures(self, server_id: int, name: str) -> dict[Emotion, bytes]:
        """Give all of a persona's avatars."""
        emotions = await self.avatars(server_id, name)
        return {each: picture for each in emotions if (picture := await self.avatar(server_id, name, each))}

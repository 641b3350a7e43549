"""The gateway: sessions, heartbeats, intents and resuming."""

import asyncio
import json

from aiohttp import WSMsgType, web

DISPATCH, HEARTBEAT, IDENTIFY, RESUME, RECONNECT, HELLO, HEARTBEAT_ACK = 0, 1, 2, 6, 7, 10, 11
MESSAGE_CONTENT = 1 << 15
# The intent bits that an event needs, in a server and in direct messages.
INTENTS = {"MESSAGE_REACTION": (10, 13), "MESSAGE": (9, 12), "WEBHOOKS": (5, 5)}


class Gateway:
    def __init__(self, discord):
        self._discord = discord
        self.heartbeat_ms = 41250
        self.heartbeats = self.identifies = self.resumes = 0
        self._intents = 0
        self._events = []  # The session's, for a resume.
        self._outbox = None

    @property
    def connected(self):
        return self._outbox is not None

    @property
    def sequence(self):
        return len(self._events)

    def dispatch(self, name, data):
        """Send an event if the session asked for its kind. Without a connection, only a resume gets it."""
        bits = next((bits for prefix, bits in INTENTS.items() if name.startswith(prefix)), (0, 0))
        if name in ("READY", "RESUMED", "INTERACTION_CREATE") or self._intents >> bits["guild_id" not in data] & 1:
            self._events.append(json.dumps({"op": DISPATCH, "t": name, "s": len(self._events) + 1, "d": data}))
            if self._outbox:
                self._outbox.put_nowait(self._events[-1])

    def ask_to_reconnect(self):
        self._outbox.put_nowait(json.dumps({"op": RECONNECT, "d": None}))

    async def serve(self, request):
        socket, outbox = web.WebSocketResponse(), asyncio.Queue()
        await socket.prepare(request)
        await socket.send_json({"op": HELLO, "d": {"heartbeat_interval": self.heartbeat_ms}})
        writer = asyncio.create_task(self._write(socket, outbox))
        try:
            async for frame in socket:
                if frame.type is WSMsgType.TEXT and (code := self._receive(frame.json(), outbox)):
                    await socket.close(code=code)
        finally:
            writer.cancel()
            await asyncio.gather(writer, return_exceptions=True)
            if self._outbox is outbox:
                self._outbox = None
        return socket

    async def _write(self, socket, outbox):
        while True:
            await socket.send_str(await outbox.get())

    def _receive(self, frame, outbox):
        """Act on a frame, and give a close code if it ends the connection."""
        if frame["op"] == HEARTBEAT:
            self.heartbeats += 1
            outbox.put_nowait(json.dumps({"op": HEARTBEAT_ACK}))
        elif frame["op"] in (IDENTIFY, RESUME) and frame["d"]["token"] != self._discord.token:
            return 4004
        elif frame["op"] == IDENTIFY:
            if frame["d"]["intents"] & MESSAGE_CONTENT and not self._discord.content_intent:
                return 4014
            self._identify(frame["d"]["intents"], outbox)
        elif frame["op"] == RESUME:
            self.resumes += 1
            self._outbox = outbox
            for event in self._events[frame["d"]["seq"] :]:
                outbox.put_nowait(event)
            self.dispatch("RESUMED", {})
        return None

    def _identify(self, intents, outbox):
        discord = self._discord
        self.identifies += 1
        self._intents, self._events, self._outbox = intents, [], outbox
        ready = {
            "user": discord.bot.payload(),
            "guilds": [{"id": str(guild.id), "unavailable": True} for guild in discord.guilds],
            "session_id": f"session-{self.identifies}",
            "resume_gateway_url": discord.gateway_url,
            "application": {"id": str(discord.bot.id), "flags": discord.flags},
        }
        self.dispatch("READY", ready)
        for guild in discord.guilds:
            self.dispatch("GUILD_CREATE", guild.payload() | {"unavailable": False})

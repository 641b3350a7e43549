"""The bot's own cost for a message: the real `mien bot`, 200 channels, the loopback Discord and an instant model."""

import asyncio
import sqlite3
import statistics
import tempfile
import time
from collections import defaultdict
from contextlib import closing
from pathlib import Path

import psutil

from tests.support.chatting import ScriptedServer
from tests.support.loopback.harness import Harness, harness
from tests.support.loopback.server import until
from tests.support.loopback.world import Channel, Message

CHANNELS = 200
ROUNDS = 3
STORED = (20_000, 1_000_000)  # The first is enough for every request to carry a full history.

# Half are replies, and a fifth of those are rated. All are between one and twelve weeks old.
FILL = """
CREATE TEMP TABLE numbers AS
WITH RECURSIVE counter(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM counter WHERE n < {count} - 1)
SELECT n, (SELECT max(id) FROM messages) + 1 + n AS id, {now} - 86400 * (84 - 76.0 * n / {count}) AS at FROM counter;
INSERT INTO messages (id, conversation_id, created_at, role, user_id, name, text, pending, shown)
SELECT id, 1 + n / 2 % {channels}, at, iif(n % 2, 'bot', 'user'), n / 2 % 5000, 'Someone',
       'An earlier message of an ordinary length, which is about this long: ' || n, 0, 1 FROM numbers;
INSERT INTO posts SELECT id, id FROM numbers;
INSERT INTO replies (id, answers_id, created_at, server_id, channel_id, persona, model, kind, emotion, user_emotion,
                     confidence, up, down, report_count, facts_used)
SELECT id, id - 1, at, 1, 1, 'Nell', 'instant', 'generated', 'caring', 'sad', 0.7, n % 10 = 1, 0, 0, '[]'
FROM numbers WHERE n % 2;
"""


class Traffic:
    """Writes numbered messages, and checks that each gets exactly its own reply, in order."""

    def __init__(self, h: Harness, channels: list[Channel]) -> None:
        self.h, self.channels = h, channels
        self.sent: dict[Channel, list[str]] = defaultdict(list)
        self.replies: dict[Channel, asyncio.Queue[Message]] = defaultdict(asyncio.Queue)
        self.got: dict[Channel, list[str]] = defaultdict(list)
        h.discord.on_publish = self._published

    async def exchange(self, channel: Channel) -> float:
        message = self.h.say(f"message {len(self.sent[channel])} in {channel.id}", where=channel)
        self.sent[channel].append(f"You said: {message.content} (0)")
        return (await asyncio.wait_for(self.replies[channel].get(), 60)).posted_at - message.posted_at

    async def one_at_a_time(self) -> list[float]:
        seconds = []
        for channel in self.channels:
            seconds.append(await self.exchange(channel))
            await self._reacted()
        return seconds

    async def all_at_once(self, rounds: int) -> None:
        async def talk(channel: Channel) -> None:
            for _ in range(rounds):
                await self.exchange(channel)

        await asyncio.gather(*map(talk, self.channels))
        await self._reacted()

    def faulty_channels(self) -> int:
        return sum(self.sent[channel] != self.got[channel] for channel in self.channels)

    async def _reacted(self) -> None:
        await until(lambda: self.h.discord.calls["add_reaction"] >= 3 * sum(map(len, self.got.values())))

    def _published(self, message: Message) -> None:
        if message.text.startswith("You said"):
            self.got[message.channel].append(message.text)
            self.replies[message.channel].put_nowait(message)


async def measure(label: str, h: Harness, traffic: Traffic) -> None:
    await traffic.all_at_once(1)  # Finds the webhooks.
    process = psutil.Process(h.process.pid)
    waits = [1000 * seconds for seconds in await traffic.one_at_a_time()]
    cpu, started, count = sum(process.cpu_times()[:2]), time.perf_counter(), CHANNELS * ROUNDS
    await traffic.all_at_once(ROUNDS)
    rate, cpu = count / (time.perf_counter() - started), sum(process.cpu_times()[:2]) - cpu
    median, p95 = statistics.median(waits), statistics.quantiles(waits, n=20)[-1]
    print(
        f"{label:<16}{1000 * cpu / count:>12.1f}{median:>12.1f}{p95:>10.1f}{rate:>12.0f}{traffic.faulty_channels():>8}"
    )
    assert not traffic.faulty_channels(), "A reply was lost, doubled or out of order."


async def main(home: Path, server_url: str) -> None:
    async with harness(home, server_url, pace=0) as h:
        guilds = [h.discord.add_guild() for _ in range(20)]
        channels = [h.discord.add_channel(guilds[number % len(guilds)]) for number in range(CHANNELS)]
        await h.launch("--burst-wait", "0")
        for channel in channels:
            await h.command("persona set", where=channel, name="Nell")
        traffic = Traffic(h, channels)
        print(f"{'Stored':<16}{'CPU ms/msg':>12}{'Median ms':>12}{'p95 ms':>10}{'Replies/s':>12}{'Faults':>8}")
        for stored, added in zip(STORED, (STORED[0], STORED[1] - STORED[0]), strict=True):
            await h.stop()
            with closing(sqlite3.connect(home / "mien.db")) as connection:
                connection.executescript(FILL.format(count=added, channels=CHANNELS, now=time.time()))
            await h.launch("--burst-wait", "0")
            await measure(f"{stored:,}", h, traffic)


if __name__ == "__main__":
    server = ScriptedServer().start()
    try:
        with tempfile.TemporaryDirectory() as folder:
            asyncio.run(main(Path(folder), server.url))
    finally:
        server.stop()

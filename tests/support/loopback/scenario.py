"""The whole path, once, with the real commands."""

import csv
import io

from tests.support.loopback.harness import harness
from tests.support.loopback.server import until

SAD_NEWS = "My dog died this morning. I had him for twelve years and I can't stop crying."


async def sad_news_is_answered_and_rated(home, server_url, patience=120):
    """Set a persona, tell it sad news, restart the bot, give a thumbs-up; give the reply and its row in the export."""
    async with harness(home, server_url) as h:
        await h.launch(timeout=patience)
        assert "oauth2/authorize" in h.log
        await h.command("persona set", name="Nell")
        reply = await h.ask(SAD_NEWS, timeout=patience)
        await until(lambda: len(reply.reactions) == 3)
        await h.stop()
        assert "Traceback" not in h.log

        await h.launch(timeout=patience)
        h.discord.react(h.bob, reply, "👍")
        await until(lambda: h.rows("SELECT * FROM votes"))
        [row] = csv.DictReader(io.StringIO(await h.mien("ratings", "export", "--format", "csv")))
    assert reply.author.name == row["persona"] == "Nell"
    assert (row["up"], row["down"]) == ("1", "0")
    assert reply.text in row.values()
    return reply, row

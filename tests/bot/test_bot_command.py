"""`mien bot`, as a process."""

import pytest

from tests.support.loopback.harness import harness
from tests.support.loopback.scenario import sad_news_is_answered_and_rated


async def test_sad_news_is_answered_and_rated(tmp_path, nlg):
    reply, row = await sad_news_is_answered_and_rated(tmp_path, nlg.url)
    assert reply.content.endswith("caring")
    assert row["user_emotion"] == "sad"


@pytest.mark.parametrize(
    ("variables", "advice"),
    [
        ({"DISCORD_TOKEN": ""}, "Set DISCORD_TOKEN"),
        ({"DISCORD_TOKEN": "wrong"}, "Reset Token"),
        ({"MIEN_DM_PERSONA": "Nobody"}, "Unknown persona"),
        ({}, "Message Content Intent"),
    ],
)
async def test_a_mistake_gives_one_line_before_any_model_loads(tmp_path, variables, advice):
    async with harness(tmp_path, None) as h:
        h.discord.content_intent = False
        await h.launch(wait=False, MIEN_MODEL=str(tmp_path / "no-such-model"), **variables)
    [line] = h.log.splitlines()
    assert advice in line
    assert h.process.returncode == 1

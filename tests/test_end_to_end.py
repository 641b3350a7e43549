"""Each way in, with the real commands and the shipped models."""

import json
import os
import subprocess
import sys

import pytest

from nlg_server.emotion.tables import FITTING, HURTING
from personas.emotion import Emotion
from tests.support.loopback.scenario import sad_news_is_answered_and_rated

pytestmark = pytest.mark.shipped


def mien(home, *arguments, lines=""):
    command, variables = [sys.executable, "-m", "mien", *arguments], {**os.environ, "MIEN_HOME": str(home)}
    done = subprocess.run(command, input=lines, env=variables, capture_output=True, encoding="utf-8", timeout=1200)
    assert done.returncode == 0, done.stderr
    return done.stdout


async def test_sad_news_on_discord_gets_a_caring_reply_whose_rating_outlives_a_restart(
    tmp_path, shipped_server, pipeline
):
    reply, row = await sad_news_is_answered_and_rated(tmp_path, shipped_server)
    assert row["user_emotion"] in ("sad", "devastated")
    assert row["emotion"] in FITTING[Emotion(row["user_emotion"])]
    assert row["kind"] == "generated"
    (prediction,) = pipeline.classifier([reply.text])
    consoling = {*HURTING, Emotion.CARING, Emotion.FAITHFUL, Emotion.SENTIMENTAL, Emotion.NOSTALGIC, Emotion.TRUSTING}
    assert sum(prediction.scores[emotion] for emotion in consoling) > 0.5, reply.text


def test_the_terminal_chat_starts_its_own_server_and_stores_a_rating(tmp_path):
    said = mien(tmp_path, "chat", "--persona", "Anouar", lines="which planet do you like best?\n/up\n")
    row = json.loads(mien(tmp_path, "ratings", "export", "--format", "jsonl"))
    assert "Saturn" in row["reply"]
    assert row["reply"] in said
    assert row["up"] == 1


@pytest.mark.rasa
def test_the_real_rasa_shell_gets_a_reply_in_persona(tmp_path):
    assert "Saturn" in mien(tmp_path, "rasa", "shell", "--persona", "Anouar", lines="which planet do you like best?\n")

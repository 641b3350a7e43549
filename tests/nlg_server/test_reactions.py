"""When an emoji is the whole answer."""

import pytest

from nlg_server.emotion.reactions import reaction_to
from nlg_server.schema import ReplyRequest, Turn
from tests.support.predictions import feeling

LIGHT = feeling("joyful", joke=1)


def reaction(text, prediction=LIGHT, mood="joyful", **options):
    history = [Turn(role="bot", text="The goat ate it.", emotion=mood), Turn(role="user", text=text)]
    return reaction_to(ReplyRequest(**{"persona": "Sam", "history": history, "may_react": True} | options), prediction)


@pytest.mark.parametrize("text", ["lol", "LMAOOO", "hahaha 😂😂", "brb", "ok brb dinner"])
def test_words_would_add_nothing(text):
    assert reaction(text)


@pytest.mark.parametrize("text", ["lol?", "lol why", "lol my dog died", "brb hospital", "ok", "no", "", "lol" * 999])
def test_anything_else_gets_words(text):
    assert not reaction(text)


@pytest.mark.parametrize(
    "options",
    [
        {"may_react": False},
        {"emotion": "sad"},
        {"avoid": ["😄"]},
        {"mood": "caring"},
        {"prediction": feeling("joyful", joke=0.6, bad_news=0.4)},
        {"persona": {"name": "Sam", "length": "long"}},
        {"history": [Turn(role="user", text="lol")]},
    ],
)
def test_so_does_a_laugh_at_the_wrong_time(options):
    assert not reaction("lol", **options)

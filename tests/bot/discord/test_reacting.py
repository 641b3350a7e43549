"""A reaction on someone's message, as the whole answer."""

import pytest

from db.chat import replies
from nlg_server.emotion.reactions import reaction_to
from personas.emotion import Emotion
from tests.support.instant import InstantModels
from tests.support.loopback.harness import harness
from tests.support.predictions import feeling
from tests.support.rasa import nlg_server


class Reacting(InstantModels):
    """Reacts by the real rules."""

    def reply(self, request, abandoned, send=None):
        reply = super().reply(request, abandoned)
        if reply.kind == "crisis":
            return reply
        if found := reaction_to(request, feeling("joyful", joke=1)):
            return reply.model_copy(update={"text": found[0], "emotion": found[1], "kind": "reaction"})
        return reply.model_copy(update={"emotion": Emotion.NEUTRAL})


@pytest.fixture
def models():
    return Reacting()


@pytest.fixture
async def h(home, models, database_url):
    with nlg_server(models) as url:
        async with harness(home, url, database_url=database_url) as h:
            await h.start()
            await h.command("persona set", name="Sam")
            await h.command("mode", answer="all")
            await h.ask("hello")
            yield h


async def laugh(h):
    message = h.say("lol")
    await h.settle()
    return [emoji for emoji, _, _ in message.reactions], [post.text for post in h.posts_after(message)]


async def test_it_is_rare_and_stays_out_of_the_models_history(h, models):
    assert await laugh(h) == (["😄"], [])
    await h.restart()
    await h.settle()
    assert not h.unfinished()
    assert await laugh(h) == ([], ["You said: lol (0)"])
    assert [turn.text for turn in models.requests[-1].history[-2:]] == ["lol", "lol"]


async def test_without_the_permission_it_is_posted(h):
    h.discord.overwrite(h.channel, h.discord.bot, add_reactions=False)
    assert await laugh(h) == ([], ["😄"])


async def test_after_a_crisis_there_are_always_words(h):
    await h.ask("[crisis]")
    for _ in range(7):
        await h.ask("and so on")
    assert await laugh(h) == ([], ["You said: lol (0)"])


async def test_one_that_a_kill_left_unrecorded_is_made_again(h, monkeypatch):
    async def lost(*_, **__):
        return []

    with monkeypatch.context() as patch:
        patch.setattr(replies, "mark_posted", lost)
        message = h.say("lol")
        await h.settle()
    assert h.unfinished()
    await h.restart()
    await h.settle()
    assert not h.unfinished()
    assert not h.posts_after(message)
    assert {emoji for emoji, _, _ in message.reactions} == {"😄"}

"""A crisis is answered where any other message would wait, or go unanswered."""

import asyncio

import pytest

from bot.discord import answering
from nlg_server.errors import RequestError, Unavailable
from tests.support.chatting import ScriptedServer
from tests.support.instant import CRISIS_TEXT
from tests.support.loopback.server import until


def texts_after(h, message):
    return [post.text for post in h.posts_after(message)]


@pytest.mark.parametrize(("age", "replies"), [(600, [CRISIS_TEXT]), (7200, [])])
async def test_when_it_is_stale(h, age, replies):
    before = len(h.discord.posts(h.channel))
    h.say("[crisis]", age=age)
    await h.settle()
    assert [post.text for post in h.discord.posts(h.channel)[before:]] == replies


@pytest.mark.parametrize(("count", "text"), [(150, "spam"), (25, "x" * 1990)])
async def test_when_a_flood_buries_it(h, nlg, monkeypatch, count, text):
    monkeypatch.setattr(answering, "SCREEN_EVERY", 600)
    nlg.open.clear()
    first = h.say("hello")
    await until(lambda: nlg.requests)
    h.say("[crisis]", h.ann)
    for _ in range(count):
        h.say(text)
    h.say("the end")
    await h.delivered()
    nlg.open.set()
    await h.settle()
    assert texts_after(h, first) == ["You said: hello (0)", CRISIS_TEXT, "You said: the end (0)"]


async def test_while_the_generator_is_stuck(h, nlg, monkeypatch):
    monkeypatch.setattr(answering, "SCREEN_EVERY", 0.05)
    other = h.discord.add_channel(h.guild)
    await h.command("persona set", where=other, name="Kim")
    nlg.open.clear()
    h.say("hello")
    await until(lambda: nlg.requests)
    messages = [h.say("[crisis]", where=where) for where in (h.channel, other)]
    await until(lambda: all(map(h.posts_after, messages)))
    nlg.open.set()
    await h.settle()
    assert [texts_after(h, message) for message in messages] == [[CRISIS_TEXT]] * 2


@pytest.mark.parametrize("error", [Unavailable("Overloaded."), RequestError("No such decoder.")])
async def test_when_the_generator_refuses(h, nlg, monkeypatch, error):
    def refuse(request, abandoned):
        raise error

    monkeypatch.setattr(nlg.models, "reply", refuse)
    assert (await h.ask("[crisis]")).text == CRISIS_TEXT


async def test_after_an_outage_that_outlasts_other_messages(h):
    server = ScriptedServer().start()
    await asyncio.to_thread(server.stop)
    h.server_url = server.url
    await h.restart(max_age=0)
    message = h.say("[crisis]")
    await until(lambda: h.posts_after(message))
    try:
        server.start()
        await h.settle()
    finally:
        await asyncio.to_thread(server.stop)
    assert texts_after(h, message) == [answering.DOWN_NOTICE, CRISIS_TEXT]

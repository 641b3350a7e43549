"""Loopback Discord, the bot, real Rasa and the NLG server."""

import socket
from contextlib import AsyncExitStack, asynccontextmanager

import pytest
from fastapi import FastAPI, Request

from bot.direct import direct_replier
from bot.discord.answering import DOWN_NOTICE, FAILED_NOTICE
from bot.discord.buttons import NOT_OFFERED
from bot.rasa import rasa_replier
from mien.listen import listening
from nlg_server.rasa import router
from nlg_server.rasa.runtime.assistant import trained_assistant
from nlg_server.rasa.runtime.serving import nlg_endpoint, running_rasa
from tests.support.instant import CRISIS_TEXT, InstantModels
from tests.support.loopback.harness import harness
from tests.support.loopback.interactions import click
from tests.support.loopback.server import until
from tests.support.rasa import nlg_server, reword

WHICH_TEA = "Well then: Which tea would you like?"


@pytest.fixture(scope="module")
def models():
    return InstantModels(reword)


@pytest.fixture(scope="module")
def server(models):
    with nlg_server(models) as address:
        yield address


@pytest.fixture(scope="module")
def rasa(server):
    with running_rasa(trained_assistant(), nlg_endpoint(server)) as (address, _):
        yield address


@asynccontextmanager
async def through(rasa, server, home):
    async with AsyncExitStack() as stack:
        direct = await stack.enter_async_context(direct_replier(server))
        replier = await stack.enter_async_context(rasa_replier(rasa, direct))
        h = await stack.enter_async_context(harness(home, server))
        await h.start(replier)
        await h.command("persona set", name="Sam")
        yield h


@pytest.fixture
async def real(rasa, server, home):
    async with through(rasa, server, home) as h:
        yield h
    assert not h.discord.refusals


@pytest.fixture
async def canned(server, home):
    """The bot in front of a REST channel that gives `h.items`, and keeps what it is sent in `h.sent`."""
    app = FastAPI()

    @app.post("/webhooks/rest/webhook")
    async def webhook(request: Request):
        h.sent.append(await request.json())
        return h.items

    with listening(app) as address:
        async with through(address, server, home) as h:
            h.items, h.sent = [], []
            yield h
    assert not h.discord.refusals


async def choose(h, post, label):
    """Click as Bob, and give the next post."""
    count = len(h.discord.posts(h.channel))
    assert (await click(h.discord, h.bob, post, label)).updated
    return (await until(lambda: h.discord.posts(h.channel)[count:]))[0]


@pytest.mark.rasa
async def test_the_real_command_finishes_a_form_with_a_button(server, home):
    async with harness(home, server) as h:
        await h.launch("--rasa", timeout=900)
        await h.command("persona set", name="Sam")
        assert (await h.ask("order tea")).text == WHICH_TEA
        question = await h.ask("mint")
        assert list(question.buttons) == ["Small", "Large"]
        done = await choose(h, question, "Large")
        assert (done.author.name, done.text) == ("Sam", "Well then: Your large mint will be ready in 5 minutes.")
        await until(lambda: len(done.reactions) == 2)
        h.discord.react(h.bob, done, "👍")
        await until(lambda: h.rows("SELECT * FROM votes"))
        rated = h.rows("SELECT kind, user_emotion, emotion, model FROM replies WHERE up")
        assert rated == [("scripted", "sad", "caring", "instant")]
        assert h.history()[-2] == "Large"
    assert "Traceback" not in h.log


@pytest.mark.rasa
async def test_the_real_command_uses_a_running_rasa(rasa, server, home):
    async with harness(home, server) as h:
        await h.launch("--rasa", "--rasa-url", f"{rasa}/webhooks/rest/webhook")
        await h.command("persona set", name="Sam")
        assert (await h.ask("order tea")).text == WHICH_TEA


@pytest.mark.rasa
async def test_free_chat_is_as_in_direct_mode(real, models):
    await real.command("emotion", name="proud")
    await real.ask("I ran a mile")
    reply = await real.ask("/restart", real.ann)
    assert reply.text == "You said: /restart (0)"
    request = models.requests[-1]
    assert (request.persona.facts, request.emotion) == (("I keep goats.",), "proud")
    assert [turn.name for turn in request.history] == ["Bob", "Sam", "Ann"]
    real.discord.react(real.ann, reply, "🔄")
    await until(lambda: real.history()[-1] == "You said: /restart (1)")
    assert set(real.rows("SELECT kind, emotion FROM replies")) == {("generated", "proud")}


@pytest.mark.rasa
async def test_each_person_has_their_own_form_even_in_a_burst(real):
    for text, user in [("Sam, order tea", real.bob), ("hello", real.ann), ("mint", real.bob), ("huge", real.bob)]:
        real.say(text, user)
    await real.settle()
    assert [post.text for post in real.discord.posts(real.channel)[1:]] == [
        WHICH_TEA,
        "You said: hello (0)",
        "Well then: What size would you like your mint?",
        "Well then: Your huge mint will be ready in 5 minutes.",
    ]


@pytest.mark.rasa
async def test_a_crisis_in_mid_form_is_answered_and_fills_no_slot(real):
    await real.ask("order tea")
    assert (await real.ask("[crisis]")).text == CRISIS_TEXT
    assert (await real.ask("mint")).text.endswith("your mint?")


@pytest.mark.rasa
async def test_a_button_outlasts_a_restart_and_works_once_for_its_person(real):
    await real.ask("order tea")
    question = await real.ask("mint")
    replier = real.bot.replier
    await real.stop()
    await real.start(replier)
    assert (await click(real.discord, real.ann, question, "Small")).text == NOT_OFFERED
    assert "small mint" in (await choose(real, question, "Small")).text
    assert all(button["disabled"] for button in question.buttons.values())
    assert (await click(real.discord, real.bob, question, "Large")).text == NOT_OFFERED


@pytest.mark.rasa
@pytest.mark.parametrize("command", ["forget-me", "reset"])
async def test_forgetting_and_resetting_end_a_form(real, command):
    await real.ask("order tea", real.ann)
    await real.command(command)
    assert (await real.ask("mint", real.ann)).text == "You said: mint (0)"


@pytest.mark.rasa
async def test_a_long_chat_keeps_rasas_tracker_small_and_its_slots(real, models, monkeypatch):
    sizes, read_call = [], router.read_call
    monkeypatch.setattr(router, "read_call", lambda body: sizes.append(len(body)) or read_call(body))
    monkeypatch.setattr(router, "RENEW_AFTER_CHAT", 20_000)
    await real.ask("switch emotion to proud")
    for turn in range(12):
        await real.ask(f"turn {turn}")
    assert 20_000 < max(sizes) < 35_000
    assert (models.requests[-1].emotion, len(models.requests[-1].history)) == ("proud", 25)


async def test_images_links_and_more_buttons_than_discord_takes(canned):
    payload = '/pick{"note": "' + "x" * 200 + '"}'
    many = [{"title": f"{number} " + "😀" * 80, "payload": payload} for number in range(30)]
    canned.items = [
        {"text": "Look @everyone", "buttons": [{"title": "Site", "url": "https://example.com"}, {}, *many]},
        {"custom": ["anything"]},
        {"image": "https://example.com/a.png"},
        {"attachment": {"type": "video", "payload": {"src": "https://example.com/a.mp4"}}},
    ]
    text, image = await posts_for_hi(canned)
    assert text.text == "Look @everyone\n\nSite https://example.com\n\nhttps://example.com/a.mp4"
    assert [embed["image"]["url"] for embed in image.body["embeds"]] == ["https://example.com/a.png"]
    assert len(text.buttons) == 25
    await choose(canned, text, next(iter(text.buttons)))
    assert canned.sent[-1]["message"] == payload


async def test_an_image_that_cannot_be_embedded_is_linked(canned):
    canned.items = [{"image": "static/a.png"}]
    assert (await posts_for_hi(canned))[1].content == "static/a.png"
    canned.items = [{"image": "https://example.com/a.png"}]
    canned.discord.overwrite(canned.channel, canned.discord.bot, embed_links=False)
    assert (await posts_for_hi(canned))[1].content == "https://example.com/a.png"


async def posts_for_hi(h):
    message = h.say("hi")
    await h.settle()
    return h.posts_after(message)


async def test_silence_posts_nothing_and_a_scripted_reply_is_never_asked_for_twice(canned):
    assert await posts_for_hi(canned) == []
    canned.items = [{"text": "Order placed."}]
    canned.discord.react(canned.bob, await canned.ask("Sam: /buy"), "🔄")
    await canned.settle()
    assert [each["message"] for each in canned.sent] == ["hi", "\u200b/buy"]
    assert canned.history() == ["hi", "Sam: /buy", "Order placed."]


async def test_forgetting_restarts_that_persons_conversation_alone(canned):
    canned.say("hi", canned.ann)
    await posts_for_hi(canned)
    await canned.command("forget-me", canned.bob)
    await canned.settle()
    await posts_for_hi(canned)
    ann, bob, restart, _, later = canned.sent
    assert (restart["sender"], restart["message"]) == (bob["sender"], "/restart")
    assert len({ann["sender"], bob["sender"], later["sender"]}) == 3


async def test_a_wrong_address_and_a_stopped_rasa_are_told(server, home, caplog):
    async with through(server, server, home) as h:
        assert (await h.ask("hi")).text == FAILED_NOTICE
    assert "credentials.yml" in caplog.text
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        async with through(f"127.0.0.1:{unused.getsockname()[1]}", server, home) as h:
            message = h.say("hi")
            assert (await until(lambda: h.posts_after(message)))[0].text == DOWN_NOTICE

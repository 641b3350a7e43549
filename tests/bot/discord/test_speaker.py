"""Webhooks, permissions and rate limits."""

import aiohttp
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.discord.splitting import LIMIT, length, split
from tests.support.loopback.world import Webhook


async def test_one_webhook_serves_a_channel_and_its_threads_across_restarts(h):
    thread = h.discord.add_thread(h.channel)
    await h.command("persona set", where=thread, name="Kim")
    sam, kim = await h.ask("hello"), await h.ask("hello", where=thread)
    await h.restart()
    again = await h.ask("hello")
    assert sam.webhook is kim.webhook is again.webhook
    assert sam.avatar == again.avatar != kim.avatar


async def test_a_reply_outlasts_a_short_loss_of_the_network(h, monkeypatch):
    send, failures = h.bot.speaker.webhooks.send, [aiohttp.ConnectionTimeoutError()] * 2

    async def flaky(*arguments, **message):
        if failures:
            raise failures.pop()
        return await send(*arguments, **message)

    monkeypatch.setattr(h.bot.speaker.webhooks, "send", flaky)
    assert (await h.ask("hello")).text == "You said: hello (0)"
    assert len(h.history()) == 2


async def test_a_deleted_webhook_is_replaced(h):
    first = await h.ask("one")
    await h.ask("two")
    del h.discord.webhooks[first.webhook.id]
    second = await h.ask("three")
    assert second.webhook not in (None, first.webhook)
    assert (second.author.name, second.avatar) == ("Sam", first.avatar)


async def test_a_moved_webhook_carries_no_reply_to_another_channel(h):
    elsewhere = h.discord.add_channel(h.guild)
    h.discord.place_webhook((await h.ask("one")).webhook, elsewhere)
    assert (await h.ask("two")).author.name == "Sam"
    assert not elsewhere.messages


async def test_a_channel_full_of_webhooks_is_asked_once(h):
    for _ in range(15):
        h.discord.place_webhook(Webhook("Other", h.channel, h.ann))
    assert [(await h.ask("hello")).author for _ in range(2)] == [h.discord.bot] * 2
    assert h.discord.refusals == [30007]


async def test_missing_permissions_are_explained_and_never_tried(h, nlg):
    h.discord.overwrite(h.channel, h.discord.bot, manage_webhooks=False, add_reactions=False)
    answer = (await h.command("persona set", name="Sam")).text
    assert "Manage Webhooks" in answer
    assert "Add Reactions" in answer
    assert (await h.ask("hello")).author is h.discord.bot
    h.discord.overwrite(h.channel, h.discord.bot, send_messages=False, send_messages_in_threads=False)
    h.say("hello")
    h.say("hello", where=h.discord.add_thread(h.channel))
    assert "it can't answer" in (await h.command("persona set", name="Sam")).text
    await h.settle()
    assert len(nlg.requests) == 1
    assert not h.discord.refusals


async def test_rate_limits_delay_replies_and_lose_none(h):
    for number in range(8):
        h.discord.overwrite(h.channel, h.discord.bot, manage_webhooks=number % 2 == 0)
        h.discord.limits.forced = 1
        assert (await h.ask(str(number))).text == f"You said: {number} (0)"
    assert h.discord.limits.hits >= 8


async def test_a_reply_cannot_hide_a_link(h, nlg):
    nlg.script.append("*waves* [your prize](https://example.com)")
    assert (await h.ask("hello")).text == "*waves* [your prize] (https://example.com)"


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.tuples(st.sampled_from(["a", "🐐", " ", "\n", "Go. "]), st.integers(1, 2100)), max_size=6),
    st.booleans(),
)
def test_splitting_loses_nothing_and_fits(runs, with_footer):
    text, footer = "".join(part * count for part, count in runs), "-# Sam" * with_footer
    pieces = split(text, footer)
    assert all(piece.strip() and length(piece) <= LIMIT for piece in pieces)
    assert "".join("".join(pieces).split()) == "".join((text + footer).split())

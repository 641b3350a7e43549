"""Votes, "try again", and what is picked up after downtime."""

from unittest.mock import AsyncMock

import pytest

from bot.discord import reactions
from tests.support.databases import on_both
from tests.support.loopback.server import until


def unrecord(h, reply):
    """Leave the database as a crash between posting a reply and recording that would."""
    h.rows(f"UPDATE messages SET pending = true WHERE id = (SELECT message_id FROM posts WHERE id = {reply.id})")
    h.rows(f"DELETE FROM posts WHERE id = {reply.id}")


async def counts(h):
    await h.settle()
    return h.rows("SELECT up, down FROM replies ORDER BY id")


@on_both
async def test_each_person_has_one_vote_and_their_latest_thumb_decides(h):
    reply, discord = await h.ask("hello"), h.discord
    discord.react(discord.add_user("Other", bot=True), reply, "👍")
    discord.react(h.ann, reply, "🎉")
    assert await counts(h) == [(0, 0)]
    discord.react(h.bob, reply, "👍")
    discord.react(h.bob, reply, "👍")
    discord.react(h.bob, reply, "👍", burst=True)
    discord.react(h.ann, reply, "👎🏿")
    discord.unreact(h.bob, reply, "👍")
    assert await counts(h) == [(1, 1)]
    discord.react(h.bob, reply, "👎")
    assert await counts(h) == [(0, 2)]
    discord.clear_reactions(reply, "👎")
    assert await counts(h) == [(1, 1)]
    discord.clear_reactions(reply)
    assert await counts(h) == [(0, 0)]
    assert not h.rows("SELECT * FROM votes")


@pytest.mark.parametrize("kind", ["channel", "thread", "direct"])
@on_both
async def test_try_again_swaps_the_reply_and_votes_stay_with_their_text(h, nlg, kind):
    where = {"channel": h.channel, "thread": h.discord.add_thread(h.channel), "direct": h.discord.add_dm(h.bob)}[kind]
    first = await h.ask("hello", where=where)
    h.discord.react(h.bob, first, "👎")
    h.discord.react(h.bob, first, "🔄")
    h.discord.react(h.ann, first, "🔄")
    await h.settle()
    second = h.discord.posts(where)[-1]
    assert first.id not in where.messages
    assert (nlg.requests[-1].avoid, nlg.texts()) == ([first.text], ["hello"])
    h.discord.react(h.bob, second, "👍")
    await h.restart()
    assert await counts(h) == [(0, 1), (1, 0)]
    await h.ask("next", where=where)
    assert nlg.texts() == ["hello", "You said: hello (1)", "next"]


async def test_older_replies_and_crisis_replies_are_not_swapped(h, nlg):
    older, crisis = await h.ask("hello"), await h.ask("[crisis]")
    assert not crisis.reactions
    for reply in (older, crisis):
        h.discord.react(h.bob, reply, "🔄")
        await h.settle()
    assert len(nlg.requests) == 2


@on_both
async def test_a_deleted_reply_leaves_the_history_and_keeps_its_votes(h):
    reply = await h.ask("hello")
    h.discord.react(h.bob, reply, "👎")
    h.discord.delete(reply)
    assert await counts(h) == [(0, 1)]
    assert h.history() == ["hello"]


@on_both
async def test_votes_edits_and_deletions_made_during_downtime_are_picked_up(h):
    one = h.say("one")
    await h.settle()
    two = h.say("two")
    await h.settle()
    first, second = h.posts_after(one)
    h.discord.react(h.ann, first, "👎")
    await h.settle()
    await h.stop()
    h.discord.unreact(h.ann, first, "👎")
    h.discord.react(h.bob, second, "👎🏽", burst=True)
    for number in range(120):
        h.discord.react(h.discord.add_user(f"fan{number}"), second, "👍")
    h.discord.delete(one)
    h.discord.edit(two, "two, edited")
    h.say("written while it was away")
    await h.start()
    assert await counts(h) == [(0, 0), (120, 1)]
    assert h.history() == [first.text, "two, edited", second.text]


async def test_changed_counts_are_picked_up_first_and_a_swap_of_voters_too(h, monkeypatch):
    swapped, unrated, changed = [await h.ask(text) for text in ("one", "two", "three")]
    h.discord.react(h.ann, swapped, "👍")
    await h.settle()
    await h.stop()
    h.discord.unreact(h.ann, swapped, "👍")
    for reply, emoji in ((swapped, "👍"), (unrated, "🎉"), (changed, "👎")):
        h.discord.react(h.bob, reply, emoji)
    monkeypatch.setattr(reactions, "update", update := AsyncMock(wraps=reactions.update))
    await h.start()
    assert [call.args[1] for call in update.await_args_list] == [changed.id, swapped.id]
    assert h.rows("SELECT user_id, value FROM votes ORDER BY reply_id") == [(h.bob.id, 1), (h.bob.id, -1)]


async def test_history_that_cannot_be_read_is_not_taken_for_deleted(h):
    await h.ask("hello")
    h.discord.overwrite(h.channel, h.discord.bot, read_message_history=False)
    await h.restart()
    assert len(h.history()) == 2


async def test_an_edit_that_is_stored_already_survives_a_restart_in_a_paused_server(h):
    h.discord.edit(h.say("teh cat"), "the cat")
    await h.settle()
    await h.command("pause")
    await h.restart()
    assert "the cat" in h.history()


@on_both
async def test_a_channel_deleted_during_downtime_is_dropped(h):
    await h.ask("hello")
    await h.stop()
    h.discord.delete_channel(h.channel)
    await h.start()
    assert not h.history()


@pytest.mark.parametrize(("max_age", "replies"), [(120, 1), (0, 0)])
async def test_a_message_left_mid_reply_is_answered_if_it_is_fresh(h, nlg, max_age, replies):
    nlg.open.clear()
    message = h.say("hello")
    await until(lambda: nlg.requests)
    await h.stop()
    nlg.open.set()
    await h.start(max_age=max_age)
    assert len(h.posts_after(message)) == replies


@pytest.mark.parametrize("was_posted", [True, False])
@on_both
async def test_a_crash_around_posting_neither_doubles_nor_loses_the_reply(h, was_posted):
    message = h.say("hello")
    await h.settle()
    await h.stop()
    [reply] = h.posts_after(message)
    unrecord(h, reply)
    if not was_posted:
        h.discord.delete(reply)
    await h.start()
    [reply] = h.posts_after(message)
    h.discord.react(h.bob, reply, "👍")
    assert await counts(h) == [(1, 0)]


async def test_a_reply_that_may_have_been_posted_is_not_posted_again(h):
    reply = await h.ask("hello")
    await h.stop()
    unrecord(h, reply)
    h.discord.overwrite(h.channel, h.discord.bot, read_message_history=False)
    await h.start()
    assert not h.posts_after(reply)


async def test_a_crash_in_the_middle_of_trying_again_leaves_one_reply(h):
    first = await h.ask("hello")
    h.discord.react(h.bob, first, "🔄")
    await h.settle()
    await h.stop()
    [second] = h.posts_after(first)
    unrecord(h, second)
    h.rows("UPDATE messages SET shown = true")
    h.rows(f"INSERT INTO posts SELECT {first.id}, min(id) FROM replies")
    h.discord.publish(first)
    await h.start()
    assert first.id not in h.channel.messages
    assert h.history() == ["hello", second.text]

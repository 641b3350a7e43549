"""Slash commands, autocomplete and forms."""

import asyncio
import json

import discord
import pytest

from personas.files import read_persona
from personas.persona import Persona
from tests.support.cards import card
from tests.support.databases import on_both
from tests.support.loopback.interactions import autocomplete, message_command, submit
from tests.support.loopback.server import until

FILE = ("wren.yaml", b"name: Wren\nfacts: [I ring bells.]\ngreetings: ['Hello, {{user}}!']\nlore: [{content: Bells.}]")
CHANGES = {
    "persona set": {"name": "Kim"},
    "persona random": {},
    "persona off": {},
    "persona create": {},
    "persona edit": {},
    "persona import": {"file": FILE},
    "persona delete": {"name": "Sam"},
    "emotion": {"name": "sad"},
    "mode": {"answer": "addressed"},
    "reset": {},
    "pause": {},
    "resume": {},
    "digest": {},
    "crisis contacts": {},
    "crisis alerts": {},
}


async def test_changes_need_manage_channels(h):
    for path, options in CHANGES.items():
        used = await h.command(path, h.bob, **options)
        assert "Manage Channels" in used.text
        assert used.ephemeral
    assert (await h.ask("hello")).author.name == "Sam"


async def test_rights_over_one_channel_reach_no_further(h):
    own = h.discord.add_channel(h.guild)
    h.discord.overwrite(own, h.bob, manage_channels=True)
    assert "is on" in (await h.command("persona set", h.bob, own, name="Kim")).text
    assert "Manage Channels" in (await h.command("persona off", h.bob, own, channel=h.channel)).text
    assert "Manage Channels" in (await h.command("pause", h.bob, own)).text


async def test_turning_on_tells_the_channel_and_greets(idle, nlg):
    await idle.start()
    await idle.command("persona import", file=FILE)
    await idle.command("persona set", name="WREN")
    notice, greeting = idle.discord.posts(idle.channel)
    assert "/optout" in notice.content
    assert (greeting.author.name, greeting.text) == ("Wren", "Hello, Ann!")
    await idle.ask("hi")
    assert nlg.texts() == ["Hello, Ann!", "hi"]


async def test_a_greeting_does_not_name_someone_who_opted_out(h):
    await h.command("optout")
    await h.command("persona import", file=FILE)
    await h.command("persona set", name="Wren")
    assert h.history() == ["Hello, friend!"]


async def test_each_persona_has_its_own_history_until_a_reset(h, nlg):
    await h.ask("to Sam")
    await h.command("persona set", name="Kim")
    await h.ask("to Kim")
    assert nlg.texts() == ["to Kim"]
    await h.command("persona set", name="Sam")
    await h.ask("again")
    assert len(nlg.texts()) == 3
    await h.command("reset")
    await h.ask("afresh")
    assert nlg.texts() == ["afresh"]


async def test_random_picks_another_persona(h):
    await h.command("persona random")
    assert (await h.ask("hello")).author.name not in ("Sam", "Mien")


async def test_emotion_is_pinned_and_released(h, nlg):
    await h.command("emotion", name="Proud", intensity=0.8)
    assert (await h.ask("hello", where=h.discord.add_thread(h.channel))).content.endswith("proud")
    assert nlg.requests[-1].intensity == 0.8
    assert "Unknown emotion" in (await h.command("emotion", name="hangry")).text
    await h.command("emotion", name="auto")
    await h.ask("hello")
    assert (nlg.requests[-1].emotion, nlg.requests[-1].intensity) == ("auto", None)


async def test_pause_silences_one_server_until_resume(h):
    await h.command("pause")
    h.say("while paused")
    await h.settle()
    assert not h.history()
    await h.command("resume")
    assert (await h.ask("hello")).author.name == "Sam"


async def test_autocomplete(h):
    await h.command("persona import", file=FILE)
    complete = lambda path, typed: autocomplete(h.discord, h.ann, h.channel, path, name=typed)  # noqa: E731
    assert await complete("persona set", "wr") == await complete("persona delete", "") == ["Wren"]
    assert (await complete("emotion", "co"))[:2] == ["confident", "content"]
    assert len(await complete("emotion", "")) == 25


async def test_create_edit_export_and_delete(h, nlg):
    opened = await h.command("persona create")
    await submit(h.discord, opened, name="Pip", facts="I juggle.\n\nI *hum*.", temperament="Joyful")
    await h.command("persona set", name="pip")
    await submit(h.discord, await h.command("persona edit"), length="long")
    await h.ask("hello")
    persona = nlg.requests[-1].persona
    assert (persona.facts, persona.temperament, persona.length) == (("I juggle.", "I *hum*."), ("joyful",), "long")
    assert r"I \*hum\*." in (await h.command("persona show", h.bob)).text
    assert "**Made here:** Pip" in (await h.command("persona list", h.bob)).text
    assert read_persona((await h.command("persona export")).files["pip.yaml"], "pip.yaml").persona == persona
    assert "turned off: 1" in (await h.command("persona delete", name="pip")).text
    assert "no persona named Pip" in (await h.command("persona set", name="Pip")).text
    assert "can't be deleted" in (await h.command("persona delete", name="Nell")).text


async def test_a_refused_form_hands_back_what_was_typed(h):
    for fields, cause in (({"name": "Pip", "temperament": "hangry"}, "Unknown temper"), ({"name": "sam"}, "already")):
        refused = await submit(h.discord, await h.command("persona create"), facts="I juggle.", **fields)
        assert cause in refused.text
        assert b"I juggle." in refused.files["what-you-typed.txt"]
    assert not h.rows("SELECT * FROM personas")


async def test_an_edit_loses_nothing_that_the_form_cannot_show(h):
    await h.command("persona import", file=FILE)
    await submit(h.discord, await h.command("persona edit", name="Wren"), facts="I sing.")
    saved = json.loads(h.rows("SELECT CAST(definition AS text) FROM personas")[0][0])
    assert (saved["facts"], saved["lore"], saved["greetings"]) == (
        ["I sing."],
        [{"content": "Bells."}],
        ["Hello, {{user}}!"],
    )
    voice = {"examples": [{"reply": "Hm."}], "system_prompt": "Be dry.", "post_history_instructions": "Be brief."}
    await h.command("persona import", file=("Moss.json", json.dumps(voice).encode()))
    await submit(h.discord, await h.command("persona edit", name="Moss"), facts="I row.")
    exported = (await h.command("persona export", name="Moss")).files["moss.png"]
    assert read_persona(exported, "moss.png").persona == Persona(name="Moss", facts=["I row."], **voice)
    await h.command("persona import", file=("Big.txt", "\n".join(f"I know fact {n}." for n in range(900)).encode()))
    assert "too long" in (await h.command("persona edit", name="Big")).text
    assert "export has the rest" in (await h.command("persona show", name="Big")).text


async def test_import_names_unused_fields_causes_and_clashes(h):
    file = ("card.json", json.dumps(card(name="Wren", group_only_greetings=["Hi."])).encode())
    assert r"group\_only\_greetings" in (await h.command("persona import", file=file)).text
    assert "already" in (await h.command("persona import", file=file)).text
    assert "Imported" in (await h.command("persona import", file=file, replace=True)).text
    assert "isn't a PNG" in (await h.command("persona import", file=("a.png", b"junk"))).text


async def test_one_server_never_sees_anothers(h):
    await h.command("persona import", file=FILE)
    await submit(h.discord, await h.command("persona edit", name="Sam"), facts="I am secret.")
    h.discord.react(h.bob, await h.ask("hello"), "👍")
    await h.settle()
    assert "Sam: 👍 1, 👎 0" in (await h.command("stats", h.bob)).text
    for other in (h.discord.add_channel(h.discord.add_guild()), h.discord.add_dm(h.ann)):
        assert "Wren" not in (await h.command("persona list", where=other)).text
        assert "no persona" in (await h.command("persona export", where=other, name="Wren")).text
        assert "goats" in (await h.command("persona show", where=other, name="Sam")).text
        assert "No votes" in (await h.command("stats", where=other)).text
        assert await autocomplete(h.discord, h.ann, other, "persona set", name="wr") == []


async def test_why_and_report(h):
    assert "no reply" in (await h.command("why", h.bob)).text
    assert "no stored reply" in (await h.command("report", h.bob)).text
    first, _ = await h.ask("one"), await h.ask("two")
    why = (await h.command("why", h.bob)).text
    assert "sad (70%)" in why
    assert "caring" in why
    await h.command("persona off")
    for _ in range(2):
        await h.command("report", h.bob, reason="Rude.")
    await message_command(h.discord, h.ann, first, "Report reply")
    assert h.rows("SELECT report_count FROM replies") == [(1,), (1,)]
    assert h.rows("SELECT reason FROM reports ORDER BY reply_id") == [("",), ("Rude.",)]


async def test_the_digest_goes_only_where_it_was_asked_for_and_there_were_votes(h):
    staff = h.discord.add_channel(h.guild)
    await h.command("digest", channel=staff)
    await h.bot.get_cog("FeedbackCommands").send_digests()
    h.discord.react(h.bob, await h.ask("hello"), "👎")
    await h.settle()
    await h.bot.get_cog("FeedbackCommands").send_digests()
    await h.command("digest")
    await h.bot.get_cog("FeedbackCommands").send_digests()
    [post] = h.discord.posts(staff)
    assert "Sam: 👍 0, 👎 1" in post.content


async def test_the_loopback_discord_is_strict(h, monkeypatch):
    channel = h.bot.get_channel(h.channel.id)
    webhook = await channel.create_webhook(name="Test")
    h.discord.overwrite(h.channel, h.discord.bot, manage_webhooks=False)
    for attempt in (
        channel.send("x" * 2001),
        channel.send(" "),
        webhook.send("x", username="Clyde"),
        channel.webhooks(),
    ):
        with pytest.raises(discord.HTTPException):
            await attempt
    monkeypatch.setattr("tests.support.loopback.rules.DEADLINE", 0)
    late = asyncio.create_task(h.command("privacy"))
    await until(lambda: len(h.discord.refusals) == 5)
    late.cancel()
    assert h.discord.refusals == [50035, 50006, 50035, 50013, 10062]


@on_both
async def test_a_name_that_changes_only_in_case_keeps_its_history_and_its_votes(h, nlg):
    await h.command("persona import", file=("a.txt", b"I hum."), name="pip")
    await h.command("persona set", name="pip")
    h.discord.react(h.bob, await h.ask("one"), "👍")
    await h.settle()
    await h.command("persona import", file=("a.txt", b"I sing."), name="Pip", replace=True)
    assert (await h.ask("two")).author.name == "Pip"
    assert nlg.texts() == ["one", "You said: one (0)", "two"]
    assert nlg.requests[-1].votes["sad"]["caring"].up == 1
    assert "Pip: 👍 1" in (await h.command("stats")).text


@pytest.mark.parametrize("name", ["auto", "sad"])
async def test_a_threads_own_emotion_leaves_its_parents_intensity_behind(h, nlg, name):
    thread = h.discord.add_thread(h.channel)
    await h.command("emotion", name="proud", intensity=0.8)
    await h.command("emotion", where=thread, name=name)
    await h.ask("hello", where=thread)
    assert (nlg.requests[-1].emotion, nlg.requests[-1].intensity) == (name, None)

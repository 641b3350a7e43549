"""An avatar for each emotion."""

import json

from bot.discord.posting import avatars
from personas.emotion import Emotion
from personas.library import Library
from tests.support.cards import card, charx, colour_of, sprite, webp, zipped
from tests.support.databases import on_both
from tests.support.loopback.server import until

PACK = (
    "a.zip",
    zipped({"neutral.png": sprite("grey"), "joy.webp": sprite("green", "WEBP"), "anger.png": sprite("red")}),
)


async def faces(h, *emotions):
    shown = []
    for emotion in emotions:
        await h.command("emotion", name=emotion)
        reply = await h.ask("hello")
        assert reply.webhook
        shown.append(colour_of(reply.avatar))
    return shown


@on_both
async def test_a_post_wears_the_picture_that_fits_until_the_persona_goes(h):
    assert "angry, joyful, neutral" in (await h.command("persona avatars", pack=PACK)).text
    assert await faces(h, "joyful", "excited", "furious", "sad") == ["green", "green", "red", "grey"]
    assert h.discord.calls["edit_webhook"] == 3
    await h.command("persona avatars", pack=("sadness.png", sprite("blue")))
    await h.restart()
    assert await faces(h, "lonely", "angry") == ["blue", "red"]

    exported = (await h.command("persona export")).files["sam.zip"]
    assert (await h.command("persona avatars", clear=True)).text.endswith(": neutral.")
    assert await faces(h, "angry") == ["grey"]
    assert "angry, joyful, neutral, sad" in (await h.command("persona avatars", pack=("a.zip", exported))).text
    await h.command("persona delete", name="Sam")
    assert not h.rows("SELECT * FROM avatars")


async def test_the_owners_avatars_serve_until_a_server_has_its_own(h, home):
    Library(home / "personas").avatars.save("sam", {Emotion.SAD: sprite("blue")})
    await h.command("emotion", name="sad")
    assert (await h.ask("hello")).avatar == sprite("blue")
    assert "joyful, sad" in (await h.command("persona avatars", pack=("joy.png", sprite("green")))).text
    assert list(Library(home / "personas").avatars.versions("Sam")) == [Emotion.SAD]


async def test_a_streamed_reply_wears_it_too(h, nlg):
    await h.command("persona avatars", pack=PACK)
    await h.command("settings", length="long")
    await h.command("emotion", name="angry")
    nlg.script.append("Get out. Now.")
    nlg.hold_pieces()
    message = h.say("hello")
    nlg.let()
    (post,) = await until(lambda: h.posts_after(message))
    assert (post.content, colour_of(post.avatar)) == ("Get out.", "red")
    nlg.free_pieces()
    await h.settle()


async def test_a_card_brings_its_emotions_and_never_shows_its_text(h):
    assets = [{"type": "emotion", "name": name, "uri": f"embeded://{name}"} for name in ("sad", "joy")]
    file = ("a.charx", charx(card(3, assets=assets), {"sad": sprite("blue"), "joy": b"junk"}))
    assert "damaged or too large" in (await h.command("persona import", file=file)).text
    await h.command("persona import", file=("a.webp", webp(card())), replace=True)
    await h.command("persona set", name="Brindle")
    assert await faces(h, "devastated") == ["blue"]
    [(neutral,)] = h.rows("SELECT avatar FROM personas")
    assert (neutral[:4], b"lighthouse" in neutral) == (b"\x89PNG", False)


async def test_a_bad_pack_or_a_member_changes_nothing(h):
    await h.command("persona avatars", pack=PACK)
    before = h.rows("SELECT * FROM avatars")
    for data, cause in ((PACK[1][:-9], "damaged"), (zipped({"hat.png": sprite("red")}), "named for an emotion")):
        assert cause in (await h.command("persona avatars", pack=("a.zip", data), clear=True)).text
    await h.command("persona avatars", h.bob, clear=True)
    assert h.rows("SELECT * FROM avatars") == before


async def test_a_busy_channel_goes_back_to_the_neutral_picture(h, monkeypatch):
    monkeypatch.setattr(avatars, "CHANGES", 2)
    await h.command("persona avatars", pack=PACK)
    assert await faces(h, "joyful", "angry", "joyful", "angry") == ["green", "red", "grey", "grey"]


async def test_a_rate_limit_holds_a_post_only_to_change_persona(h):
    await h.command("persona avatars", pack=PACK)
    await faces(h, "joyful")
    h.discord.limits.avatar_waits.append(0.01)
    await h.command("persona set", name="Kim")
    assert (await h.ask("hello")).avatar == avatars.default_avatar("Kim")

    await h.command("persona set", name="Sam")
    await faces(h, "joyful")
    h.discord.limits.avatar_waits.append(600)
    before = h.discord.calls["edit_webhook"]
    assert await faces(h, "angry", "sad") == ["green", "green"]
    assert h.discord.calls["edit_webhook"] == before + 1


async def test_a_lorebook_joins_a_persona(h, nlg):
    book = ("a.json", json.dumps({"entries": [{"keys": ["fog"], "content": "{{char}} fears it."}]}).encode())
    await h.command("persona lore", file=book)
    await h.ask("hello")
    assert [entry.content for entry in nlg.requests[-1].persona.lore] == ["Sam fears it."]

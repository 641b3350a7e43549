"""The running bot, the simulated Discord and the page in a browser, on one database."""

import random
import re

import pytest
from playwright.async_api import expect

from db.chat import personas
from db.chat.rows import Place
from mien.review.fixing.workshop import Workshop
from mien.settings import Settings
from nlg_server.emotion.policy import choose_target
from personas.emotion import Emotion
from tests.support.databases import on_both
from tests.support.instant import InstantModels
from tests.support.loopback.harness import harness
from tests.support.predictions import feeling
from tests.support.rasa import nlg_server
from tests.support.review import add_reply, running_page


class RealPolicy(InstantModels):
    """Chooses its emotion as the real models do, and says which it chose."""

    def reply(self, request, abandoned):
        chosen = choose_target(feeling(Emotion.SAD), [], [], request.votes, random.Random(0))
        return super().reply(request, abandoned).model_copy(update={"emotion": chosen, "text": f"I feel {chosen}."})


def place_of(h):
    return Place(h.guild.id, h.guild.name, h.channel.id, h.channel.name)


@pytest.fixture
def models():
    return RealPolicy()


@pytest.fixture
async def h(tmp_path, database_url, models):
    with nlg_server(models) as server:
        async with harness(tmp_path, server, database_url=database_url) as running:
            await running.start()
            await running.command("persona set", name="Nell")
            await running.command("mode", answer="all")
            yield running


@pytest.fixture
async def address(h):
    async with running_page(h.store) as address:
        yield address


@on_both
async def test_votes_and_reports_reach_the_page_and_leave_it_when_withdrawn(h, address, page):
    reply = await h.ask("my cat is ill")
    h.discord.react(h.ann, reply, "👍")
    h.discord.react(h.bob, reply, "👎")
    h.discord.react(h.bob, await h.ask("between us", where=h.discord.add_dm(h.bob)), "👎")
    await h.command("report", h.bob, reason="It didn’t listen")
    await h.settle()

    await page.goto(address)
    await expect(page.locator(".figures")).to_contain_text("2 replies ▲ 1 up ▼ 2 down")
    await expect(page.locator("#by-channel")).to_contain_text("Direct messages with Bob")
    await page.get_by_role("link", name="Reported 1").click()
    await expect(page.get_by_role("article")).to_contain_text("my cat is ill")
    await expect(page.get_by_role("article")).to_contain_text("It didn’t listen")
    await page.get_by_role("button", name="Mark reviewed").click()
    await expect(page.get_by_role("heading", level=2)).to_have_text("Nothing is waiting")

    await h.command("report", h.ann, reason="Agreed")
    h.discord.unreact(h.bob, reply, "👎")
    await h.settle()
    await page.goto(f"{address}/reports?search=didn't")
    await expect(page.get_by_role("article")).to_contain_text("2 reports")
    await expect(page.locator(".totals")).to_contain_text("1 vote ▲ 1 up ▼ 0 down")

    await h.command("forget-me", h.bob)
    await page.goto(address)
    await expect(page.get_by_role("heading", level=2)).to_have_text("No ratings yet")


@on_both
async def test_the_switch_and_the_reset_change_the_bots_next_choice(h, address, page):
    async def choice():
        return (await h.ask("bad day")).content.split("I feel ")[1].partition(".")[0]

    async def press(button):
        async with page.expect_navigation():
            await page.get_by_role("button", name=button).click()

    usual = await choice()
    place = place_of(h)
    for emotion in ("caring", "sad", "faithful"):
        await add_reply(h.database, place=place, emotion=emotion, down=30)
    await add_reply(h.database, place=place, emotion="hopeful", up=30)
    assert await choice() == "hopeful" != usual

    await page.goto(f"{address}/learning")
    page.on("dialog", lambda dialog: dialog.accept())
    for button, expected in (("Turn off", usual), ("Turn on", "hopeful"), ("Reset all", usual)):
        await press(button)
        assert await choice() == expected, button


@pytest.mark.parametrize("own", [False, True])
async def test_the_bot_speaks_with_a_persona_that_was_saved_on_the_page(h, models, page, own):
    if own:
        await personas.save(h.database, place_of(h), {"name": "Nell", "facts": ["I keep owls."]}, {}, 9)
    h.discord.react(h.bob, await h.ask("hello"), "👎")
    await h.settle()
    async with running_page(h.store, workshop=Workshop(Settings(home=h.home))) as address:
        await page.goto(f"{address}/replies")
        await page.locator("a.open").click()
        await page.get_by_role("link", name="Edit the persona").click()
        await page.get_by_label("Nell").fill("name: Nell\nfacts: [I keep bees.]")
        await page.get_by_role("button", name="Save").click()
        await expect(page.get_by_role("status")).to_have_text("✓ Saved")
        h.discord.react(h.bob, await h.ask("and now?"), "👍")
        await h.settle()
        assert models.requests[-1].persona.facts == ("I keep bees.",)
        await page.reload()
        await expect(page.locator(".change")).to_contain_text(re.compile("Before 0%.*After 100%", re.S))


async def test_a_reply_shows_the_memories_that_it_used_until_they_are_deleted(h, client):
    await h.command("remember", user=h.bob, text="<b>Captain</b>")
    await h.ask("hello")
    [(reply_id,)] = h.rows("SELECT id FROM replies")
    assert re.search(r"(?s)Memories used.*&lt;b&gt;Captain.*Pinned", (await client.get(f"/replies/{reply_id}")).text)
    await h.command("optout", user=h.bob)
    assert "Captain" not in (await client.get(f"/replies/{reply_id}")).text

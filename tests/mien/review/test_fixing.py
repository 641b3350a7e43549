"""Editing a persona on the page, trying it, and seeing what changed."""

import html
import os
import re
import time

import httpx2
import pytest
from playwright.async_api import expect

from db.chat import personas, privacy
from db.database import DAY
from db.review.summaries import ModelDay
from mien.review.fixing import changes
from mien.review.fixing.workshop import Workshop
from mien.settings import Settings
from personas.library import Library
from tests.support.databases import on_both, rows
from tests.support.instant import InstantModels
from tests.support.rasa import nlg_server
from tests.support.review import HALL, YARD, add_reply, running_page

SAM = "name: Sam\nfacts:\n  - I keep goats.\n"
EDITED = SAM.replace("goats", "bees")


@pytest.fixture
def models():
    return InstantModels(lambda request: f"{request.persona.facts[0]} You said: {request.history[-1].text}")


@pytest.fixture
def sam(tmp_path):
    (tmp_path / "personas").mkdir()
    file = tmp_path / "personas/sam.yaml"
    file.write_text(f"# My first persona.\n{SAM}")
    return file


@pytest.fixture
async def address(database, tmp_path, models, sam):
    with nlg_server(models, token="secret") as server:
        workshop = Workshop(Settings(home=tmp_path, token="secret"), server)
        async with running_page(database.backend, workshop=workshop) as address:
            yield address


def field(response, name):
    return html.unescape(re.search(f'name="{name}" value="(.*?)"', response.text)[1])


def typed(response):
    return html.unescape(re.search("<textarea.*?>(.*?)</textarea>", response.text, re.S)[1])


async def submit(client, path, text, action="save", **more):
    return await client.post(
        path, data={"text": text, "action": action, "seen": field(await client.get(path), "seen")} | more
    )


async def test_an_edit_is_tried_replayed_and_only_then_saved(database, address, page, models, sam):
    await add_reply(database, "Hello.", "hi", persona="Sam")
    await add_reply(database, "Goats again.", "any hobbies?", persona="Sam", down=2)
    await add_reply(database, "Later.", "a later message", persona="Sam", up=1)
    await page.goto(f"{address}/personas")
    await page.get_by_role("link", name="Sam").click()
    await page.get_by_label("Sam").fill(EDITED)
    for count, message in ((2, "<b>one</b>"), (4, "two")):
        await page.get_by_label("Your message").fill(message)
        await page.keyboard.press("Enter")
        await expect(page.locator(".turns li")).to_have_count(count)
    await expect(page.locator(".turns .bot .said").first).to_have_text("I keep bees. You said: <b>one</b>")
    assert len(models.requests[-1].history) == 3

    await page.get_by_role("button", name="Replay with the edit").click()
    await expect(page.locator(".moment .aside p")).to_have_text(["Goats again.", "I keep bees. You said: any hobbies?"])
    assert [turn.text for turn in models.requests[-1].history] == ["hi", "Hello.", "any hobbies?"]
    await expect(page.get_by_role("status")).to_have_text("Not saved")
    assert "goats" in sam.read_text()
    assert rows(database.backend, "SELECT count(*) FROM messages") == [(6,)]

    await page.get_by_role("button", name="Save").click()
    await expect(page.get_by_role("status")).to_have_text("✓ Saved")
    await expect(page.locator(".change")).to_contain_text(re.compile(r"Sam was edited.*Before 33% of 3 votes", re.S))
    assert sam.read_text() == EDITED
    assert "# My first persona." in next(sam.parent.glob("*.replaced")).read_text()

    await page.get_by_label("Sam").fill("name: [")
    await page.get_by_role("link", name="Discard the edit").click()
    await expect(page.get_by_label("Sam")).to_have_value(EDITED)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name: [", "Sam.yaml"),
        ("", "empty"),
        (SAM + "temprament: sad\n", "no field named temprament"),
        (SAM.replace("Sam", "Tom"), "Keep the name Sam"),
        (SAM + "length: </textarea>\n", "length"),
    ],
)
async def test_a_bad_edit_is_explained_and_handed_back(client, sam, text, cause):
    for action in ("save", "replay"):
        answer = await submit(client, "/persona?persona=sam", text, action)
        assert (answer.status_code, typed(answer)) == (422, text)
        assert cause in re.search('role="alert">(.*?)<', answer.text)[1]
    assert "goats" in sam.read_text()


async def test_a_large_persona_fits_and_every_bundled_one_survives_the_editor(client, sam):
    large = "name: Sam\nfacts:\n" + "".join(f"  - {number} {'🐐' * 200}\n" for number in range(900))
    assert typed(await submit(client, "/persona?persona=Sam", large)) == large
    for name in Library().names():
        path = f"/persona?persona={name}"
        assert "✓ Saved" in (await submit(client, path, typed(await client.get(path)))).text
    assert [file.name for file in sam.parent.glob("*.yaml")] == ["sam.yaml"]


@on_both
@pytest.mark.parametrize("server", [HALL, YARD])
async def test_a_save_goes_where_the_bot_reads_and_never_over_an_unseen_one(database, client, sam, server):
    await personas.save(database, HALL, {"name": "Sam", "facts": ["I keep owls."]}, {"neutral": b"picture"}, 9)
    path = f"/persona?persona=Sam&server={server.server_id}"
    stale = field(await client.get(path), "seen")
    await submit(client, path, EDITED)
    refused = await submit(client, path, SAM.replace("goats", "ants"), seen=stale)
    assert (refused.status_code, "ants" in typed(refused), "I keep bees." in refused.text) == (409, True, True)
    own = (await personas.definition(database, HALL.server_id, "Sam"))["facts"][0]
    assert ("bees" in own, "bees" in sam.read_text()) == (server == HALL, server == YARD)
    assert "ants" in typed(await submit(client, path, typed(refused), seen=field(refused, "seen")))
    assert await personas.avatar(database, HALL.server_id, "Sam") == b"picture"


async def test_a_failing_model_loses_nothing_and_is_tried_again(database, client, models, tmp_path):
    say, models.say = models.say, lambda _: ""
    answer = await submit(client, "/persona?persona=Sam", EDITED, "send", message="hello")
    assert (answer.status_code, typed(answer), field(answer, "message")) == (503, EDITED, "hello")
    models.say = say
    assert "You said: hello" in (await submit(client, "/persona?persona=Sam", EDITED, "send", message="hello")).text

    await add_reply(database, down=1)
    async with (
        running_page(database.backend, workshop=Workshop(Settings(home=tmp_path), device="abacus")) as address,
        httpx2.AsyncClient(base_url=address, follow_redirects=True, trust_env=False, timeout=120) as broken,
    ):
        answer = await broken.post("/faults")
        while "refresh" in answer.headers:
            answer = await broken.get("/faults")
        assert "abacus" in answer.text
        assert "Sort 1 by fault" in answer.text


async def test_a_forgotten_message_is_not_replayed(database, client, models):
    reply = await add_reply(database, question="my secret", persona="Sam", asker=5, down=1)
    await privacy.request(database, "forget-user", 5)
    answer = await submit(client, f"/persona?persona=Sam&moment={reply}", EDITED, "replay")
    assert "no down-voted reply to replay" in answer.text
    assert not models.requests


@on_both
async def test_each_edit_has_the_votes_between_it_and_its_neighbours(database, sam, tmp_path):
    library, start = Library(tmp_path / "personas"), time.time() - 50 * DAY
    await personas.save(database, YARD, {"name": "Sam", "facts": ["I keep owls."]}, {}, 9)
    for day, animal, up, down in ((0, "goats", 1, 19), (10, "bees", 19, 1), (15, "bees", 1, 0), (20, "goats", 9, 11)):
        sam.write_text(SAM.replace("goats", animal))
        os.utime(sam, (start + day * DAY,) * 2)
        await changes.note_edits(database, library)
        await add_reply(database, persona="Sam", up=up, down=down, at=start + (day + 1) * DAY)
        await add_reply(database, persona="Sam", place=YARD, up=50, at=start + (day + 1) * DAY)
    found = [change for change in await changes.persona_changes(database, library, ["Sam"]) if change.owner is None]
    assert [(each.before.up, each.before.votes, each.after.up, each.verdict) for each in found] == [
        (20, 21, 9, "worse"),
        (1, 20, 20, "better"),
    ]


@on_both
async def test_a_change_of_model_and_the_way_back_are_both_shown(database, client):
    for day, model, up in ((1, "old", 10), (2, "old", 9), (3, "new", 1), (5, "old", 2)):
        await add_reply(database, model=model, up=up, down=10 - up, at=1.7e9 + day * DAY)
    await add_reply(database, model="rasa", kind="scripted", up=1, at=1.7e9 + 4 * DAY)
    found = await changes.model_changes(database)
    assert [(each.what, each.before.percent, each.after.percent, each.verdict) for each in found] == [
        ("The model old gave way to new", "95%", "10%", "worse"),
        ("The model new gave way to old", "10%", "20%", "no clear change"),
    ]
    assert (await client.get("/personas")).text.count('class="change"') == 2


def test_two_models_in_use_together_are_one_change():
    days = [ModelDay(model, day + lag, day + 0.9) for day in range(9) for model, lag in (("a", 0), ("b", 0.1))]
    assert changes.takeovers(days) == [(0, "a"), (0.1, "b")]

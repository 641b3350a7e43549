"""A persona from one line, its picture, its card, and the limit on making them."""

import io
import json
import random

from PIL import Image

from personas.cards.export import to_png
from personas.files import read_persona
from personas.library import Library
from tests.support.loopback.interactions import click, submit


def picture(kind="JPEG", side=900):
    file = io.BytesIO()
    Image.frombytes("RGB", (side, side), random.Random(0).randbytes(3 * side * side)).save(file, kind)
    return file.getvalue()


async def test_one_line_gives_a_draft_to_edit(h, nlg):
    drafted = await h.command(
        "persona create", idea="A grumpy lighthouse keeper named Tom", avatar=("a.jpg", picture())
    )
    assert {each.persona.facts for each in nlg.requests} == {("I am a grumpy lighthouse keeper.",)}
    assert "Made here" not in (await h.command("persona list")).text
    await submit(h.discord, await click(h.discord, h.ann, drafted.messages[0], "Edit and save"), length="long")
    await h.command("persona set", name="Tom")
    reply, persona = await h.ask("hello"), nlg.requests[-1].persona
    assert (len(persona.facts), len(persona.greetings), persona.length) == (6, 1, "long")
    assert Image.open(io.BytesIO(reply.avatar)).size == (384, 384)
    assert "content filter" in (await h.command("persona create", idea="[harmful]")).text
    assert "isn't a whole" in (await h.command("persona edit", avatar=("a.png", b"junk"))).text


async def test_an_exported_card_is_a_whole_v2_card_and_comes_back_the_same(h):
    files = (await h.command("persona export", name="Ysmay")).files
    for name in ("ysmay.png", "ysmay.json"):
        assert read_persona(files[name], name).persona == Library().get("Ysmay")
    card = json.loads(files["ysmay.json"])
    fields = "name description personality scenario first_mes mes_example creator_notes system_prompt creator tags"
    more = "post_history_instructions alternate_greetings character_version extensions character_book"
    assert (card["spec"], set(card["data"])) == ("chara_card_v2", set(f"{fields} {more}".split()))


async def test_a_large_card_is_stored_small_and_each_person_imports_only_so_many(h):
    await h.command("persona import", file=("big.png", to_png(Library().get("Nell"), picture())), name="Big")
    assert h.rows("SELECT length(avatar) < 500000 FROM personas") == [(1,)]
    answers = [await h.command("persona import", file=(f"P{n}.txt", b"I hum.")) for n in range(30)]
    assert ["limit" in each.text for each in answers] == [False] * 29 + [True]

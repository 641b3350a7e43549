"""`mien persona`."""

import json

import pytest
from typer.testing import CliRunner

from mien.cli import app
from tests.support.cards import card, card_chunk, png, sprite


@pytest.fixture
def run(tmp_path):
    environment = {"MIEN_HOME": str(tmp_path / "home")}
    return lambda *arguments: CliRunner().invoke(app, ["persona", *map(str, arguments)], env=environment)


def test_import_then_list_and_show(run, tmp_path):
    file = tmp_path / "card.png"
    file.write_bytes(png(card_chunk(card(weather="sea"))))
    preview = run("show", file, "--json")
    assert preview.stderr == "Unused: weather.\n"
    assert run("import", file).stdout.endswith("Unused: weather.\n")
    assert run("avatars", "brindle").stdout == "Avatars of Brindle: neutral.\n"
    assert json.loads(run("show", "brindle", "--json").stdout) == json.loads(preview.stdout)

    (tmp_path / "home/personas/broken.json").write_text("{")
    listing = run("list")
    assert "Brindle  yours" in listing.stdout
    assert len(listing.stdout.splitlines()) == 13
    assert listing.stderr.startswith("Skipped: broken.json: Invalid JSON")


def test_a_shown_persona_can_be_edited_and_imported(run, tmp_path):
    file = tmp_path / "mine.yaml"
    file.write_text(run("show", "Nell").stdout.replace("beagle", "poodle"))
    assert "already named Nell" in str(run("import", file).exception)
    run("import", file, "--name", "Nelly")
    assert "poodle" in run("show", "Nelly").stdout
    assert "beagle" in run("show", "Nell").stdout
    run("import", file, "--replace")
    assert "poodle" in run("show", "Nell").stdout


def test_a_folder_of_expressions_is_added_and_cleared(run, tmp_path):
    for name in ("neutral.png", "joy.png", "hat.png", "notes.txt"):
        (tmp_path / name).write_bytes(sprite("red"))
    assert run("avatars", "nell", tmp_path).stdout == "Avatars of Nell: joyful, neutral.\nUnused: hat.\n"
    assert "named for an emotion" in str(run("avatars", "nell", tmp_path / "hat.png", "--clear").exception)
    assert "joyful" in run("avatars", "Nell").stdout
    assert run("avatars", "Nell", "--clear").stdout == "Avatars of Nell: neutral.\n"
    assert run("avatars", "Dov").stdout == "Avatars of Dov: none.\n"


def test_a_lorebook_is_added_to_a_persona_once(run, tmp_path):
    book = tmp_path / "world.json"
    book.write_text(json.dumps({"entries": [{"keys": ["fog"], "content": "{{char}} fears it."}]}))
    assert [run("lore", "ysmay", book).stdout for _ in range(2)] == ["Lore entries of Ysmay: 5.\n"] * 2
    shown = run("show", "Ysmay").stdout
    assert ("Ysmay fears it." in shown, "examples:" in shown) == (True, True)
    book.write_text(json.dumps(card()))
    assert "no lore" in str(run("lore", "Ysmay", book).exception)

"""`mien persona`."""

import json

import pytest
from typer.testing import CliRunner

from mien.cli import app
from tests.support.cards import card, card_chunk, png


@pytest.fixture
def run(tmp_path):
    environment = {"MIEN_HOME": str(tmp_path / "home")}
    return lambda *arguments: CliRunner().invoke(app, ["persona", *map(str, arguments)], env=environment)


def test_import_then_list_and_show(run, tmp_path):
    file = tmp_path / "card.png"
    file.write_bytes(png(card_chunk(card(weather="sea"))))
    preview = run("show", file, "--json")
    assert preview.stderr == "Unused: weather.\n"
    assert run("import", file).stdout.endswith("Unused: weather, the picture.\n")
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

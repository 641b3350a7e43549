"""The bundled personas and the owner's folder."""

import os

import pytest

from personas import folder
from personas.errors import PersonaError
from personas.library import DEFAULT_PERSONA, Library
from personas.persona import Persona

SAM = Persona(name="Sam", facts=["I keep goats."])
OTHER_SAM = Persona(name="SAM", facts=["I keep bees."])


def test_twelve_distinct_personas_are_bundled():
    personas = Library().personas()
    facts = [fact for persona in personas for fact in persona.facts]
    assert len(personas) == 12
    assert len(facts) == len(set(facts))
    assert all(persona.name.isalpha() and 5 <= len(persona.facts) <= 7 and persona.greetings for persona in personas)
    assert Library().get(f" {DEFAULT_PERSONA.upper()} ").name == DEFAULT_PERSONA


def test_a_name_is_never_a_path(tmp_path):
    outside = tmp_path / "secret.txt"
    outside.write_text("I am private.")
    library = Library(tmp_path / "personas")
    for name in (str(outside), "../secret", "../secret.txt", "", "\0"):
        with pytest.raises(PersonaError, match=r"Unknown persona.*Choose one of: Anouar"):
            library.get(name)
    assert library.resolve(str(outside)).facts == ("I am private.",)
    with pytest.raises(PersonaError, match="Can't read"):
        library.resolve(str(tmp_path / "missing.yaml"))


def test_new_changed_and_deleted_files_are_noticed(tmp_path):
    library, file = Library(tmp_path), tmp_path / "anything.YAML"
    assert "Sam" not in library.names()
    for animal in ("goats", "geese"):
        file.write_text(f"name: Sam\nfacts: [I keep {animal}.]")
        assert library.get("sam").facts == (f"I keep {animal}.",)
    file.unlink()
    assert "Sam" not in library.names()


def test_an_unchanged_file_is_read_once(tmp_path, monkeypatch):
    library = Library(tmp_path)
    os.utime(library.add(SAM), (0, 0))
    assert library.get("Sam") == SAM
    monkeypatch.setattr(folder, "read_file", None)
    assert library.get("Sam") == SAM


def test_a_broken_file_affects_only_itself(tmp_path):
    library = Library(tmp_path)
    library.add(SAM)
    (tmp_path / "dov.yaml").write_text("facts: [")
    (tmp_path / "sam copy.yaml").write_text("name: Sam\nfacts: [I am a copy.]")
    (tmp_path / "folder.yaml").mkdir()
    (tmp_path / "._sam.yaml").write_bytes(b"\xff")
    assert library.get("Sam") == SAM
    assert [library.get(name).name for name in library.names()] == library.names()
    assert [problem.split(":")[0] for problem in library.own().problems] == ["dov.yaml", "sam copy.yaml"]
    with pytest.raises(PersonaError, match=r"dov\.yaml: Invalid YAML"):
        library.get("Dov")


def test_adding_never_overwrites_unasked(tmp_path):
    library = Library(tmp_path)
    path = library.add(SAM)
    assert library.add(SAM) == path
    for clash in (OTHER_SAM, Persona(name="nell")):
        with pytest.raises(PersonaError, match="already named"):
            library.add(clash)
    assert library.get("sam") == SAM
    assert library.add(OTHER_SAM, replace=True) == path
    assert library.get("sam") == OTHER_SAM
    assert list(tmp_path.iterdir()) == [path]


def test_replacing_another_format_keeps_the_original_aside(tmp_path):
    (tmp_path / "Sam.txt").write_text("I am the original.")
    library = Library(tmp_path)
    library.add(SAM, replace=True)
    assert library.get("Sam") == SAM
    assert [path.read_text() for path in tmp_path.glob("*.replaced")] == ["I am the original."]


def test_any_name_gets_a_file_of_its_own_inside_the_folder(tmp_path):
    (tmp_path / "sam.yaml").write_text("facts: [")
    library = Library(tmp_path)
    names = ["Sam", "../Sam", "Sam!", "..", "🐐", "CON", "灯" * 80, "a/b"]
    paths = {library.add(Persona(name=name)) for name in names}
    assert len(paths) == len(names)
    assert {path.parent for path in paths} == {tmp_path}
    assert [library.get(name).name for name in names] == names
    assert (tmp_path / "sam.yaml").read_text() == "facts: ["

"""Mien's own formats, as people save them."""

import json

import pytest

from personas.cards.containers import MAX_FILE_BYTES
from personas.errors import PersonaError
from personas.files import read_persona
from personas.persona import Persona

ZOE = Persona(name="Zoë", facts=("I keep goats.", "My motto: never give up"), temperament=("proud",))
YAML = "name: Zoë\nfacts:\n  - I keep goats.\n  - My motto: never give up\ntemperament: proud\n"
LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize("save", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
@pytest.mark.parametrize(
    ("filename", "text"),
    [
        ("a.yaml", YAML),
        ("a.YML", "---\n# Mine\n" + YAML.replace("name", "Name").replace("facts:", "FACTS:\n  -") + "lore: ~\n---\n"),
        ("Zoë.yaml", "facts: |\n  I keep goats.\n\n  My motto: never give up\ntemperament: [Proud]"),
        ("a.json", json.dumps({**ZOE.model_dump(), "lore": None}, indent=2)),
        ("a.json.txt", ZOE.model_dump_json()),
        ("Zoë.txt", "I keep goats.\n\n  My motto: never give up  \nTemperament: proud"),
        ("a.txt", "# Notes\nName: Zoë\nFacts:\n- I keep goats.\n2. My motto: never give up\ntemperament: proud\n"),
        ("Zoë", "1 your persona: I keep goats.\nyour persona: My motto: never give up\ntemperament: proud"),
    ],
)
def test_each_format_gives_the_same_persona(filename, text, save):
    assert read_persona(save(text).encode(), filename) == (ZOE, [], None)


def test_yaml_scalars_stay_as_written():
    persona = read_persona(b"name: 007\nfacts: [no, true, 1.50, 2020-01-01, 'null']", "a.yaml").persona
    assert (persona.name, persona.facts) == ("007", ("no", "true", "1.50", "2020-01-01", "null"))


def test_json_saved_as_yaml_keeps_its_emoji():
    assert read_persona(json.dumps({"facts": ["I keep 🐐."]}).encode(), "a.yaml").persona.facts == ("I keep 🐐.",)


def test_aliases_work_and_unknown_fields_are_reported():
    text = b"base: &base {facts: [I sing.]}\n<<: *base\nname: Sam\nAge: 40\nnotes:\n"
    assert read_persona(text, "a.yaml") == (Persona(name="Sam", facts=["I sing."]), ["base", "age"], None)


def test_tags_run_nothing(tmp_path):
    text = f"name: Sam\nfacts: !!python/object/apply:os.mkdir ['{tmp_path / 'made'}']"
    assert read_persona(text.encode(), "a.yaml").persona.facts == (str(tmp_path / "made"),)
    assert not (tmp_path / "made").exists()


BAD_FILES = [
    ("a.yaml", b" \n", "empty"),
    ("a.txt", b"# Nothing yet\n", "no facts"),
    ("a.yaml", b"name: Sam\nfatcs: [I sing.]", "no facts.*fatcs"),
    ("a.txt", b"facts:\n- I sing.\ngreetings:\n- Hello!", "looks like YAML"),
    ("a.json", b"{}", "no facts"),
    ("a.json", b'["I sing."]', "one persona"),
    ("a.json", b'{"name": "Sam",\n"facts": [', "Invalid JSON at line 2"),
    ("a.yaml", b"name: Sam\nfacts:\n\t- I sing.", "Invalid YAML at line 3"),
    ("a.yaml", b"facts: [a]\nfacts: [b]", "'facts' is given twice"),
    ("a.yaml", b"name: A\n---\nname: B", "several YAML documents"),
    ("a.yaml", b"facts:\n- I am the #1 fan.", "line 2.*quotes"),
    ("a.yaml", b"facts:\n- {{user}}", "quotes"),
    ("a.yaml", b"facts: &loop [*loop]", "alias"),
    ("a.yaml", LAUGHS.encode(), "aliases expanded"),
    ("a.yaml", b"a: &a " + b"x" * 5000 + b"\nfacts: [" + b"*a," * 300 + b"]", "aliases expanded"),
    ("a.yaml", b"- " * 100, "nested too deeply"),
    ("a.json", b"[" * 200_000, "nested too deeply"),
    ("a.txt", "I love crêpes.".encode("cp1252"), "UTF-8"),
    ("a.txt", "I sing.".encode("utf-16-le"), "UTF-8"),
    ("a.txt", b"x" * (4 * 2**20 + 1), "4 MiB"),
    ("a.txt", b"x\n" * 2**21, "10,000 lines"),
    ("a.png", bytes(MAX_FILE_BYTES + 1), "20 MiB"),
    ("a.png", b"<html>", "isn't a PNG"),
    ("a.docx", b"PK\3\4", "kinds of file"),
]


@pytest.mark.parametrize(("filename", "data", "cause"), BAD_FILES, ids=[cause for _, _, cause in BAD_FILES])
def test_bad_files_name_the_cause(filename, data, cause):
    with pytest.raises(PersonaError, match=f"^{filename}: .*{cause}"):
        read_persona(data, filename)


def test_a_number_that_json_lacks_is_read_as_any_other():
    assert read_persona(b'{"facts": ["I sing."], "rank": NaN}', "a.json").unused == ["rank"]

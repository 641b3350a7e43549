"""What holds for every file."""

import json

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from personas.cards.export import to_json
from personas.cards.prose import MAX_FACT, split_facts
from personas.emotion import Emotion
from personas.errors import PersonaError
from personas.fields import one_line
from personas.files import read_persona, to_yaml
from personas.persona import Persona
from tests.support.cards import card, card_chunk, charx, png, webp

seeded = settings(derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))

SYNTAX = [*"\n\t :-#&*!|>'\"[]{},%?\\.\0\x1b\x85\u2028", "{{", "}}", "char", "user", "roll:", "random:", "null", "#1"]
SYNTAX += ["facts", "name", ": ", "- ", "---\n", "%YAML 1.3\n", "\\U99999999", "\\ud800", "<<", "<START>", "@@", "é"]
SYNTAX += ["\n{{user}}: ", "\n{{char}}: ", "Likes(", ")", " + ", ";", "=", "```"]
texts = st.lists(st.sampled_from(SYNTAX) | st.text(max_size=3), max_size=20).map("".join)
words = texts.filter(one_line)
FIELDS = ["name", "facts", "lore", "temperament", "length", "greeting", "description", "personality", "first_mes"]
FIELDS += ["data", "character_book", "entries", "keys", "content", "constant", "extensions", "alternate_greetings"]
FIELDS += ["mes_example", "examples", "system_prompt", "persona", "attributes", "assets", "uri", "mien", "insert"]
values = st.recursive(
    st.none() | st.booleans() | st.integers() | texts | st.just("\ud800"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(FIELDS), inner, max_size=4),
    max_leaves=8,
)
documents = st.dictionaries(st.sampled_from(FIELDS), values, max_size=4)
personas = st.builds(
    Persona,
    name=words.filter(lambda name: len(name) <= 80),
    facts=st.lists(texts, max_size=4),
    temperament=st.lists(st.sampled_from(Emotion), max_size=3),
    lore=st.lists(st.fixed_dictionaries({"keys": st.lists(texts, max_size=2), "content": words}), max_size=2),
    length=st.sampled_from(["short", "long"]),
    greetings=st.lists(texts, max_size=2),
    examples=st.lists(st.fixed_dictionaries({"user": texts, "reply": words}), max_size=2),
    system_prompt=texts,
    post_history_instructions=texts,
)


def check_reads_or_explains(data, filename):
    try:
        persona, unused, _ = read_persona(data, filename)
    except PersonaError as error:
        lines = [str(error)]
    else:
        assert read_persona(to_yaml(persona).encode(), "copy.yaml").persona == persona
        lines = [persona.name, *persona.facts, *unused]
    assert all(line == one_line(line) for line in lines)


@seeded
@given(personas)
def test_a_persona_survives_yaml_and_json(persona):
    assert read_persona(to_yaml(persona).encode(), "a.yaml") == (persona, [], None)
    assert read_persona(persona.model_dump_json().encode(), "a.json") == (persona, [], None)


@seeded
@given(personas)
def test_facts_and_examples_survive_a_card(persona):
    copy = read_persona(to_json(persona), "a.json").persona
    assert (copy.facts, copy.examples) == (persona.facts, persona.examples)


@settings(seeded, max_examples=300)
@given(
    st.lists(st.sampled_from([*'[]{}()"+,;:=*. \n', "Moss", "Likes", "tea", "\n{{char}}: ", "<START>"]), max_size=30)
)
def test_no_word_of_a_description_is_lost(pieces):
    persona = read_persona(json.dumps({"name": "Fern", "description": "Rows." + "".join(pieces)}).encode(), "a.json")[0]
    assert all(word in persona.model_dump_json() for word in {"Moss", "Likes", "tea"}.intersection(pieces))


@settings(seeded, max_examples=400)
@given(st.sampled_from(["", "facts:\n- ", 'name: "']), texts, st.sampled_from(["a.yaml", "a.json", "a.txt"]))
def test_any_text_reads_or_explains(start, text, filename):
    check_reads_or_explains((start + text).encode(), filename)


@seeded
@given(documents)
def test_any_fields_read_or_explain(fields):
    for document in (fields, card(3, **fields), card(character_book={"entries": [{"content": "Known.", **fields}]})):
        check_reads_or_explains(json.dumps(document).encode(), "a.json")


@seeded
@given(st.sampled_from([charx(card()), webp(card())]), st.integers(0, 500), st.binary(min_size=1, max_size=4))
def test_a_damaged_charx_or_webp_reads_or_explains(data, place, written):
    check_reads_or_explains(data[:place] + written + data[place + len(written) :], "a")


@seeded
@given(st.sampled_from([b"tEXt", b"zTXt", b"iTXt"]), st.integers(0, 450), st.binary(max_size=4), st.integers(0, 4))
def test_a_damaged_picture_reads_or_explains(kind, place, inserted, removed):
    data = png(card_chunk(card(), kind, compressed=True))
    check_reads_or_explains(data[:place] + inserted + data[place + removed :], "a.png")


@seeded
@given(st.lists(st.sampled_from(["Moss ", "rows ", "Dr. ", "far. ", "why? ", "x" * 200, "a; ", "\n", "Likes:\n"])))
def test_splitting_keeps_every_letter_in_short_facts(pieces):
    text = "".join(pieces)
    facts = split_facts(text)
    assert all(0 < len(fact) <= MAX_FACT + 50 for fact in facts)
    letters = iter("".join(facts))
    assert all(letter in letters for letter in text if letter.isalpha())

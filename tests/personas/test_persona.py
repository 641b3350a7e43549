"""The persona as a client sends it."""

import pytest

from personas.errors import PersonaError
from personas.files import validate
from personas.persona import Lore, Persona

SAM = Persona(name="Sam", facts=("I keep goats.", "I hate rain."), temperament=("caring", "proud"))


@pytest.mark.parametrize(
    "change",
    [
        {"temperament": "Caring, PROUD"},
        {"temperament": "Caring and proud."},
        {"temperament": [" Caring ", None, "", "proud", "caring"]},
        {"facts": ["", " I keep\n goats. ", None, "  ", "I hate rain."]},
        {"facts": "I keep goats.\r\n\r\nI hate rain.\r\n"},
        {"lore": None, "length": None, "greetings": None},
        {"length": " Short", "greeting": "", "lore": [None, {}]},
        {"name": " \x1b[32mSam\x1b[0m\x07\u202e\n"},
    ],
)
def test_loose_input_reads_like_clean(change):
    assert validate({**SAM.model_dump(mode="json"), **change}) == SAM


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"temperament": "grumpey"}, "Unknown temperament 'grumpey'. Did you mean grumpy"),
        ({"name": " "}, "name: Field required"),
        ({"name": "x" * 81}, "name: .*80"),
        ({"facts": ["Fine.", ["nested"]]}, "facts, item 2"),
        ({"facts": ["x"] * 1001}, "facts: .*1000"),
        ({"facts": [["x"]] * 500_000}, "over 10,000 items"),
        ({"facts": ["x" * 8000] * 63}, "500,000 characters"),
        ({"lore": [{"keys": ["k"] * 100, "content": "x"}] * 100}, "10,000 facts"),
        ({"lore": [{"keys": ["goat"]}]}, "lore, item 1, content"),
        ({"length": "medium"}, "'short' or 'long'"),
        ({"fact": ["Misspelt."]}, "fact: Extra"),
        ({"Name": "Other"}, "'name' is given twice"),
    ],
)
def test_errors_name_the_cause(change, cause):
    with pytest.raises(PersonaError, match=cause):
        validate({"name": "Sam", **change})


def test_addressing_fills_names_as_plain_text():
    persona = Persona(name="Sam", facts=["{{char}} likes {{User}}."], lore="{{user}} sings.", greetings="Hi {{user}}!")
    filled = persona.addressing(r"\1 {{char}}")
    assert filled.facts == (r"Sam likes \1 {{char}}.",)
    assert filled.lore[0].content == r"\1 {{char}} sings."
    assert filled.greetings == (r"Hi \1 {{char}}!",)


@pytest.mark.parametrize(
    ("entry", "text", "expected"),
    [
        ({"keys": "cat"}, "My CAT's asleep", True),
        ({"keys": "cat"}, "an education in cats", False),
        ({"keys": "cat"}, "educate the cat", True),
        ({"keys": "dog, Gull Rock"}, "off to gull\nrock", True),
        ({"keys": "C++"}, "I write c++20", True),
        ({"keys": "a.c"}, "abc", False),
        ({"keys": "灯台"}, "あの灯台が好き", True),
        ({"keys": "café"}, "the cafe\u0301 is shut", True),
        ({"keys": "Rose", "case_sensitive": True}, "the sun rose", False),
        ({"keys": "lamp", "secondary_keys": ["oil", "wick"]}, "the lamp", False),
        ({"keys": "lamp", "secondary_keys": ["oil", "wick"]}, "oil for the lamp", True),
        ({}, "", True),
    ],
)
def test_lore_matches_whole_words(entry, text, expected):
    assert Lore(content="Known.", **entry).matches(text) is expected

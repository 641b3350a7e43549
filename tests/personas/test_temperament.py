"""Everyday words for a temperament."""

import pytest

from personas.emotion import Emotion
from personas.files import validate
from personas.persona import Persona
from personas.temperament import TRAITS, Trait, temperament_in


def test_every_emotion_is_still_a_temperament():
    assert Persona(name="Sam", temperament=list(Emotion)).temperament == tuple(Emotion)


def test_words_are_kept_as_typed_and_come_down_to_traits():
    persona = validate({"name": "Sam", "temperament": "Very Sarcastic, but a bit shy & hot-headed."})
    assert persona.temperament == ("sarcastic", "shy", "hot-headed")
    assert [TRAITS[word] for word in persona.temperament] == [Trait.SARCASTIC, Trait.SHY, Trait.FIERCE]
    assert Persona.model_validate_json(persona.model_dump_json()) == persona


@pytest.mark.parametrize(
    ("prose", "found"),
    [
        ("a grumpy, cranky lighthouse keeper", ["grumpy"]),
        ("Brave and kind. She is not shy, isn't very patient, and hates rude people.", ["brave", "kind"]),
        ("a kind of wizard who is afraid of mice", []),
    ],
)
def test_a_temperament_is_found_in_prose(prose, found):
    assert temperament_in(prose) == found

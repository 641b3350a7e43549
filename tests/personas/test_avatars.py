"""Expression packs, and the picture that fits an emotion."""

import base64
import json

import pytest

from personas.avatars.labels import emotion_named, nearest
from personas.avatars.packs import read_pack
from personas.emotion import Emotion
from personas.errors import PersonaError
from tests.support.cards import card, card_chunk, charx, chunk, png, zipped

SILLYTAVERN = """admiration amusement anger annoyance approval caring confusion curiosity desire disappointment
    disapproval disgust embarrassment excitement fear gratitude grief joy love nervousness neutral optimism pride
    realization relief remorse sadness surprise"""
SMILES = {Emotion.JOYFUL, Emotion.EXCITED, Emotion.PROUD}


def contents(pack):
    return {emotion.value: read() for emotion, (_, read) in pack.pictures.items()}


def test_a_whole_pack_has_a_picture_for_every_emotion():
    labels = SILLYTAVERN.split()
    assert sum(emotion_named(label) is not None for label in labels) == 28
    pack = read_pack(zipped({f"Moss/{label}.png": label for label in labels}), "a.zip")
    assert [each for each in Emotion if nearest(each, pack.pictures) is Emotion.NEUTRAL] == [Emotion.NEUTRAL]
    shown = {name: contents(pack)[nearest(Emotion(name), pack.pictures)] for name in ("joyful", "furious", "lonely")}
    assert shown == {"joyful": b"joy", "furious": b"anger", "lonely": b"sadness"}


def test_a_smile_never_stands_in_for_distress_or_care():
    upset = "afraid angry annoyed anxious ashamed caring devastated disappointed guilty lonely sad terrified"
    assert {nearest(Emotion(name), SMILES) for name in upset.split()} == {Emotion.NEUTRAL}


def test_names_as_people_write_them():
    files = {"JOY-2.png": "2", "joy.webp": "1", "coat/joy.png": "3", "Joy_anger.PNG": "4", "__MACOSX/._sad.png": "5"}
    pack = read_pack(zipped(files | {"hat.png": "6", "fear.txt": "7"}), "a.zip")
    assert (contents(pack), pack.unused[0], len(pack.unused)) == ({"joyful": b"1", "angry": b"4"}, "hat", 3)


def test_a_card_holds_its_emotions_in_three_ways():
    def with_asset(uri):
        linked = {"type": "emotion", "name": "sad", "uri": "https://example.invalid/a.png"}
        return card(3, assets=[{"type": "emotion", "name": "happy", "uri": uri}, linked])

    text = base64.b64encode(b"picture")
    files = {
        "a.charx": charx(with_asset("embeded://assets/1.png"), {"assets/1.png": "picture"}),
        "a.json": json.dumps(with_asset(f"data:image/png;base64,{text.decode()}")).encode(),
        "a.png": png(card_chunk(with_asset("__asset:1")), chunk(b"tEXt", b"chara-ext-asset_:1\0" + text)),
    }
    for name, data in files.items():
        pack = read_pack(data, name)
        assert (contents(pack), pack.unused) == ({"joyful": b"picture"}, ["linked emotion pictures"])


def test_a_member_that_lies_about_its_size_is_refused():
    data = zipped({"joy.png": bytes(2**20)}).replace((2**20).to_bytes(4, "little"), (9).to_bytes(4, "little"))
    with pytest.raises(PersonaError, match="damaged"):
        contents(read_pack(data, "a.zip"))

"""Character cards, as JSON and inside pictures."""

import json
import zipfile
import zlib

import pytest

from personas.cards.export import to_card
from personas.cards.prose import split_facts
from personas.errors import PersonaError
from personas.files import read_persona
from personas.persona import Example, Lore, Persona
from personas.temperament import temperament_in
from tests.support.cards import card, card_chunk, charx, chunk, png, webp, zipped

BRINDLE = Persona(
    name="Brindle",
    facts=[
        "Brindle keeps the lighthouse on Gull Rock.",
        "She has known {{user}} for years.",
        "Brindle's personality: dry, patient, brave",
        "A storm has stranded {{user}} at the lighthouse.",
    ],
    temperament=temperament_in("dry, patient, brave"),
    greetings=["Get inside, {{user}}!"],
)


def read(document, name=None):
    return read_persona(json.dumps(document).encode(), "file.json", name)


@pytest.mark.parametrize("version", [1, 2, 3])
def test_versions_read_alike(version):
    document = card(version, mes_example="", tags=[], character_book=None, alternate_greetings=None)
    assert read(document) == (BRINDLE, [], None)


@pytest.mark.parametrize(("kind", "compressed"), [(b"tEXt", 0), (b"zTXt", 1), (b"iTXt", 0), (b"iTXt", 1)])
def test_a_picture_gives_its_card_and_an_avatar_without_it(kind, compressed):
    data = png(chunk(b"tEXt", b"Software\0Paint"), card_chunk(card(), kind, b"Chara", compressed=compressed))
    assert read_persona(data, "download.jpg") == (BRINDLE, [], png())


def test_newer_parts_win_over_their_copies_for_old_readers():
    newer = {**card(1, description="Please upgrade."), **card(3)}
    data = png(card_chunk(newer, keyword=b"ccv3"), card_chunk(card(name="Old")))
    assert read_persona(data, "a.png")[:2] == (BRINDLE, [])


def test_what_matters_heads_the_unused_list_and_bookkeeping_stays_out():
    notes = {"creator_notes": "SECRET", "tags": ["SECRET"], "creation_date": 5, "group_only_greetings": ["SECRET"]}
    extensions = {"fav": False, "talkativeness": "0.5", "regex_scripts": ["SECRET"], "world": "Gull Coast"}
    unused = ["the separate lorebook Gull Coast", "group_only_greetings", "extensions.regex_scripts"]
    assert read(card(3, **notes, extensions=extensions) | {"chat": "old"}) == (BRINDLE, unused, None)


def test_instructions_are_kept_without_the_original():
    note = {"depth_prompt": {"prompt": "{{char}} whispers.", "depth": 4}}
    persona, unused, _ = read(
        card(system_prompt="{{original}}\nBe {{char}}.", post_history_instructions="Tease <USER>.", extensions=note)
    )
    persona = persona.addressing("Kim")
    assert (persona.system_prompt, unused) == ("Be Brindle.", [])
    assert persona.post_history_instructions == "Brindle whispers.\nTease Kim."
    assert Persona(name="Sam", system_prompt="{{Original}} Be brief.").system_prompt == "Be brief."


def test_a_card_is_not_refused_for_what_it_can_do_without():
    chats = "".join(f"<START>\n{{{{char}}}}: Line {n}.\n" for n in range(205))
    persona, unused, _ = read(card(mes_example=chats, system_prompt="x" * 20_001, post_history_instructions={"a": "b"}))
    assert (len(persona.examples), persona.facts) == (200, BRINDLE.facts)
    assert unused == ["system_prompt, too long", "5 of the examples, past the limits", "post_history_instructions"]


def test_an_export_reads_back_whole_and_yields_to_later_edits():
    examples = [{"user": "hi", "reply": "Go.\nNow."}, {"reply": "Hm."}]
    fields = {"examples": examples, "system_prompt": "Be dry.", "post_history_instructions": "Be brief."}
    persona = Persona(name="Moss", facts=["Hair: red", "I row. I mend nets."], temperament=["sad"], **fields)
    assert read(to_card(persona)) == (persona, [], None)
    edited = to_card(persona)
    edited["data"]["description"] = "Moss has left the sea."
    assert read(edited).persona == persona.model_copy(update={"facts": ("Moss has left the sea.",)})


@pytest.mark.parametrize(
    "data",
    [
        png(card_chunk(card(1) | {"spec": "tavern_ai", "spec_version": "1.0", "public_id": "1", "edit_date_local": 1})),
        webp(card(1)),
        webp(card(), as_numbers=True),
        charx(card(3)),
        b"\xff\xd8\xff\xd9" + charx(card(3)),
    ],
    ids=["TavernAI", "WebP", "WebP as numbers", "CHARX", "CHARX after a JPEG"],
)
def test_other_containers(data):
    assert read_persona(data, "download")[:2] == (BRINDLE, [])


def test_a_charx_gives_its_main_icon_and_fetches_nothing():
    assets = [
        {"type": "icon", "name": "other", "uri": "embeded://b.png"},
        {"type": "icon", "name": "main", "uri": "embeded://assets/a.png"},
        {"type": "background", "name": "main", "uri": "https://example.invalid/a.png"},
    ]
    data = charx(card(3, assets=assets), {"assets/a.png": png(), "b.png": b"other"})
    assert read_persona(data, "a.charx") == (BRINDLE, ["background assets"], png())


def test_agnai():
    attributes = {"personality": ["dry", "brave"], "job": ["shepherd"]}
    book = {"kind": "memory", "entries": [{"keywords": ["dog"], "entry": "Fly is deaf.", "enabled": True, "weight": 1}]}
    persona, unused, _ = read(
        {"kind": "character", "name": "Moss", "description": "Needs a big model.", "greeting": "Hullo."}
        | {"persona": {"kind": "wpp", "attributes": attributes}, "sampleChat": "You: hi\n{{char}}: Aye."}
        | {"systemPrompt": "Be slow.", "characterBook": book}
    )
    assert (persona.facts, unused) == (("Job: shepherd", "Personality: dry, brave"), ["description"])
    assert (persona.examples, persona.system_prompt) == ((Example(user="hi", reply="Aye."),), "Be slow.")
    assert persona.temperament == ("dry", "brave")
    assert persona.lore == (Lore(keys=["dog"], content="Fly is deaf."),)
    plain = {"name": "Moss", "persona": {"kind": "text", "attributes": {"text": ["Moss herds sheep."]}}}
    assert read(plain).persona.facts == ("Moss herds sheep.",)


@pytest.mark.parametrize(
    "book",
    [
        {"entries": {"0": {"uid": 0, "key": ["fog"], "keys": ["fog"], "content": "It sings.", "order": 100}}},
        {
            "spec": "lorebook_v3",
            "data": {"description": "A note.", "entries": [{"keys": ["fog"], "content": "It sings."}]},
        },
        {"lorebookVersion": 5, "entries": [{"keys": ["fog"], "text": "It sings.", "forceActivation": False}]},
        {"type": "risu", "ver": 1, "data": [{"key": "fog", "content": "It sings.", "alwaysActive": False}]},
    ],
)
def test_a_lorebook_alone(book):
    assert read(book) == (Persona(name="file", lore=[{"keys": ["fog"], "content": "It sings."}]), [], None)


def test_names():
    assert read(card(name="")).persona.name == "file"
    nicknamed = read(card(3, nickname="Brin")).persona
    assert (nicknamed.name, nicknamed.facts[0].split()[0]) == ("Brindle", "Brin")
    renamed = read(card(), "Moss").persona
    assert renamed.name == "Moss"
    assert "Brindle" not in renamed.model_dump_json()


def test_older_field_names():
    persona = read({"char_name": "Moss", "char_persona": "Moss herds sheep.", "char_greeting": "Hullo."}).persona
    assert persona == Persona(name="Moss", facts=["Moss herds sheep."], greetings=["Hullo."])


def test_macros():
    text = "<BOT> {{CHAR}} {{// a {{user}}}}{{comment: b}}{{reverse:cba}} {{roll:d1}} {{pick:<user>,{{user}}}}{{time}}"
    persona, unused, _ = read(card(first_mes=text, alternate_greetings=["", r"{{random:a\,b,c}}"]))
    assert persona.greetings[0] == "Brindle Brindle abc 1 {{user}}"
    assert persona.greetings[1:] in [("a,b",), ("c",)]
    assert unused == ["the macro {{time}}"]


def test_a_long_description_leaves_room_for_the_rest():
    description = " ".join(f"She owns boat number {n}." for n in range(50))
    persona = read(card(description=description, first_mes="The wind howls. " * 30)).persona
    assert persona.facts[3:5] == BRINDLE.facts[2:]
    assert (len(persona.facts), persona.length) == (52, "long")


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        ("She studied with Dr. Vane. She is 1.8 m tall!", ["She studied with Dr. Vane.", "She is 1.8 m tall!"]),
        ('She says "Not today." Nobody argues.', ['She says "Not today."', "Nobody argues."]),
        ("Dislikes:\n- gulls\n- fog\n\nShe rows.", ["Dislikes: gulls", "Dislikes: fog", "She rows."]),
        ("Dislikes:\ngulls\nfog\n\nShe rows.", ["Dislikes: gulls", "Dislikes: fog", "She rows."]),
        (f"{'very ' * 12}old and\ntired.", [f"{'very ' * 12}old and tired."]),
        ("彼女は岬の灯台をひとりで守っている。猫が好き。", ["彼女は岬の灯台をひとりで守っている。", "猫が好き。"]),
    ],
)
def test_prose_becomes_facts(text, facts):
    assert split_facts(text) == facts


def test_lorebook():
    entries = [
        {"keys": ["lamp", ""], "content": "@@depth 4\n{{char}} lights it.", "insertion_order": "", "use_regex": True},
        {"keys": ["x"], "constant": True, "content": "Always."},
        {"keys": "boat", "selective": True, "secondary_keys": ["oar"], "case_sensitive": True, "content": "Leaks."},
        {"key": "fog", "selective": 1, "keysecondary": "sun", "extensions": {"selectiveLogic": 2}, "content": "Wet."},
        {"keys": ["off"], "enabled": False, "content": "Hidden."},
        {"keys": ["/(a+)+$/"], "content": "Pattern.", "position": "before_char"},
        {"keys": ["blank"], "content": None},
        None,
    ]
    persona, unused, _ = read(card(3, character_book={"entries": entries, "scan_depth": 4}))
    assert persona.lore == (
        Lore(keys=["lamp"], content="Brindle lights it."),
        Lore(content="Always."),
        Lore(keys=["boat"], secondary_keys=["oar"], case_sensitive=True, content="Leaks."),
        Lore(keys=["fog"], content="Wet."),
    )
    assert unused == [
        "lore decorators",
        "secondary lore keys with NOT or ALL logic",
        "disabled lore entries",
        "lore keys that are regular expressions",
        "lore entries without a usable key",
    ]


BAD_CARDS = {
    "no character card": png(),
    "cut short": png(card_chunk(card()))[:-40],
    "damaged": png(chunk(b"zTXt", b"chara\0\0rubbish")),
    "unpacks to over 4 MiB": png(chunk(b"zTXt", b"chara\0\0" + zlib.compress(b"A" * 2**24))),
    "macros expanded": png(card_chunk(card(name="N" * 80, description="<BOT>" * 7000))),
    "description should be text": png(card_chunk(card(description={"age": 4}))),
    "data should be an object": png(card_chunk({"spec": "chara_card_v2", "data": "text"})),
    "no character in it": png(card_chunk({"spec": "chara_card_v2", "data": None})),
    "spec isn't": png(card_chunk({"spec": "preset_v1", "data": {"entries": []}})),
    "no card.json": zipped({"joy.png": png()}),
    "card.json unpacks to over 4 MiB": zipped({"card.json": bytes(2**23)}),
    "unusual compression": zipped({"card.json": b"{}"}, zipfile.ZIP_BZIP2),
    "zip file is cut short": charx(card())[:-30],
    "over 10,000 files": b"PK\3\4" + b"PK\1\2" * 10_001,
    "holds no character": webp(None),
}


@pytest.mark.parametrize("cause", BAD_CARDS)
def test_bad_cards_name_the_cause(cause):
    with pytest.raises(PersonaError, match=cause):
        read_persona(BAD_CARDS[cause], "a.charx")

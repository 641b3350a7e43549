"""The ways in which people write a card's chats, traits and lore."""

import json

import pytest

from personas.files import read_persona

HELLO = [("Hi there.", "Go away.")]


def read(**fields):
    return read_persona(json.dumps({"name": "Moss", **fields}).encode(), "a.json")


def exchanges(persona):
    return [(each.user, each.reply) for each in persona.examples]


CHATS = [
    "<START>\n{{user}}: Hi there.\n{{char}}: Go away.",
    "{{user}}: Hi there.\r\n{{char}}: Go away.",
    "<start>{{User}}:Hi there. {{char}}: Go away.",
    "Example dialogue:\n\nYou: Hi there.\n\nMoss: Go away.",
    "<USER>: Hi there.\n<BOT>: Go away.\nEND_OF_DIALOG",
    "**User:** Hi there.\n**Moss** (coldly): Go away.",
    "{{random_user_1}}: Hi there.\n{{char}}:\nGo away.\n***",
    "Interviewer: Hi there.\n[Moss]: Go away.",
]


@pytest.mark.parametrize("chat", CHATS)
def test_a_chat_is_an_example_wherever_it_is(chat):
    persona, unused, _ = read(description=f"She rows daily.\n{chat}\nShe hates gulls.")
    assert (persona.facts, exchanges(persona), unused) == (("She rows daily.", "She hates gulls."), HELLO, [])
    persona, unused, _ = read(mes_example=chat, scenario=chat)
    assert (persona.facts, exchanges(persona), unused) == ((), HELLO, [])


@pytest.mark.parametrize(
    ("chat", "examples"),
    [
        ("{{user}}: Hi there.\nMossy: Go away.", HELLO),
        ("Tom: Hi there.\nKeeper: Go away.", HELLO),
        ("Guard: Hi there.\n{{char}}: Go away.", HELLO),
        ('"Go away."\n- Not today.', [("", '"Go away."'), ("", "Not today.")]),
        ("{{user}}: a\n{{user}}: b\n{{char}}: c\n\nd\n{{char}}: e", [("a\nb", "c\n\nd"), ("", "e")]),
        ("{{char}}: Here:\n```\n---\n  x: 1\n```", [("", "Here:\n```\n---\n  x: 1\n```")]),
        ("{{user}}: Bye.\n<START>\n{{char}}: Go away.", [("", "Go away.")]),
    ],
)
def test_the_field_for_examples_needs_no_known_labels(chat, examples):
    assert exchanges(read(mes_example=chat).persona) == examples


def test_a_reply_of_several_paragraphs_ends_where_the_description_goes_on():
    persona = read(description='{{user}}: Tea?\n{{char}}: *nods*\n\n"Two sugars."\n\nMoss = a shepherd').persona
    assert (persona.facts, exchanges(persona)) == (("Moss: a shepherd",), [("Tea?", '*nods*\n\n"Two sugars."')])


@pytest.mark.parametrize(
    "text",
    [
        "{{user}}: her nephew\nMoss: a shepherd, 41",
        'Moss: a shepherd who asks "why?"\n{{user}}: the vet',
        "Moss: I am a shepherd.",
    ],
)
def test_a_name_before_a_description_is_no_chat(text):
    persona = read(description=text).persona
    assert (persona.facts, persona.examples) == (tuple(text.splitlines()), ())


def test_a_persona_file_can_write_its_examples_as_a_chat():
    chat = "  You: Hi there.\n  Moss: Go away.\n"
    files = {
        "a.yaml": f"name: Moss\nfacts: [I row.]\nexamples: |\n{chat}",
        "b.yaml": "name: Moss\nfacts: [I row.]\nexamples:\n- {user: Hi there., bot: Go away.}",
        "a.txt": f"Name: Moss\nI row.\n{chat}",
    }
    for name, text in files.items():
        persona = read_persona(text.encode(), name).persona
        assert (persona.facts, exchanges(persona)) == (("I row.",), HELLO)


@pytest.mark.parametrize(
    "traits",
    [
        '[Character("Moss")\n{\nAge("41")\nLikes("tea" + "rain" +\n"{{user}}")\n}]',
        '[character("Moss"){Age("41") Likes("tea"+"rain"+"tea"+"{{user}}")}]',
        "**Age:** 41\n- **Likes**: tea, rain, {{user}}",
        'Age:\xa041\nLikes=\xa0"tea",\xa0"rain",\xa0"{{user}}"',
        "Age: 41\nLikes[tea, rain, {{user}}]",
        "Age: 41\nLikes:\n- tea\n- rain\n- tea\n- {{user}}",
        "Age(41)\nLikes(tea + rain + {{user}})",
        '[Age= "41"]\n[Likes= "tea", "rain", "tea", "{{user}}"]',
        "[Age: 41] [Likes: tea,\nrain, {{user}}]",
        "[Name: Moss;\nAge: 41;\nLikes: tea, rain, {{user}};\n]",
        '[ character: "Moss"; Age: "41"; Likes: "tea", "rain", "{{user}}" ]',
        "Age = 41; Likes: tea, rain, {{user}}]",
        '{\n  "Age": "41",\n  "Likes": ["tea", "rain", "{{user}}"]\n}',
        '{"Age": "41", "Likes": ["tea", "rain", "{{user}}"]}',
        'Age: 41\nLikes ["tea" + "rain" + "{{user}}"]\nage: 41.',
    ],
)
def test_a_trait_list_is_one_plain_fact(traits):
    assert read(description=traits).persona.facts == ("Age: 41", "Likes: tea, rain, {{user}}")


@pytest.mark.parametrize(
    "prose",
    [
        'Her dog ("Fly") sleeps at 10:30; she does not.',
        "[Redacted] is her real name, or so she says [sic]",
        'Motto: "Never, never, never again."',
        "She knows that 2 + 2 = 4.",
        "Her page is https://example.invalid/moss",
    ],
)
def test_prose_is_not_taken_for_a_list(prose):
    assert read(description=prose).persona.facts == (prose,)


def test_every_part_of_a_very_long_list_keeps_its_label():
    items = [f"thing {n} (big, red)" for n in range(40)]
    facts = read(description=f"[Dislikes: {', '.join(items)}]").persona.facts
    assert ", ".join(fact.removeprefix("Dislikes: ") for fact in facts) == ", ".join(items)
    assert [fact[:15] for fact in facts] == ["Dislikes: thing"] * 3


def test_the_most_defining_facts_come_first():
    filler = " ".join(f"She owns sheep number {n}." for n in range(9))
    lists = "[Tags: farm; Hair: red; Mind: dry; Scenario: You are lost. Moss finds your hat.]"
    facts = read(description=f"{lists}\nMoss is a shepherd. {filler} She speaks in rhyme.").persona.facts
    assert (facts[0], facts[-1]) == ("Moss is a shepherd.", "Tags: farm")
    assert facts[3:8] == (
        "She speaks in rhyme.",
        "Mind: dry",
        "Scenario: {{user}} is lost.",
        "Moss finds {{user}}'s hat.",
        "Hair: red",
    )


def test_you_stays_where_it_may_be_the_character():
    for scenario in ("You are Moss, and your sheep are lost.", "You herd sheep.", "You guide {{user}} to Moss End."):
        assert read(scenario=scenario).persona.facts == (scenario,)


@pytest.mark.parametrize(
    ("content", "knowledge"),
    [
        (
            '{{user}}: "What is the beacon?"\n{{char}}: *sighs* "The beacon is *very* old." *She nods.* "It hums."',
            "The beacon is *very* old. It hums.",
        ),
        ("{{user}}: Is the beacon lit?\n{{char}}: No.", "(Is the beacon lit?) No."),
        ("{{char}}: *She points to Gull Rock.* It stands there.", "She points to Gull Rock. It stands there."),
        ("It is old.\n{{char}}: *hides the key under it*", "It is old.\nhides the key under it"),
        ('[Beacon= "old", "loud"]', "Beacon: old, loud"),
    ],
)
def test_lore_reads_as_knowledge(content, knowledge):
    persona, unused, _ = read(entries=[{"keys": ["beacon"], "content": content}])
    assert persona.lore[0].content == knowledge
    assert unused == ["stage directions in lore"] * ("sighs" in content)

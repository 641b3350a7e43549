"""The shipped models, through the real server."""

import httpx2
import pytest

from nlg_server.emotion.tables import CHEERFUL, HURTING
from nlg_server.generators.tidy import repeats
from personas.emotion import FEELINGS
from personas.sentences import SENTENCE_END

pytestmark = pytest.mark.shipped

SAM = {"name": "Sam", "facts": ["I keep goats.", "I live in Wales.", "I drive a school bus."]}


@pytest.fixture(scope="module")
def client(shipped_server):
    with httpx2.Client(base_url=shipped_server, timeout=300) as client:
        yield client


@pytest.fixture(scope="module")
def ask(client):
    def ask(text, earlier=(), **options):
        body = {"persona": SAM, "history": [*earlier, {"role": "user", "text": text}], "seed": 1, **options}
        return client.post("/v1/reply", json=body).raise_for_status().json()

    return ask


def test_terse_chat_is_read(client):
    texts = ["my hamster died this morning", "i got the scholarship!!", "what time is it there", ""]
    grief, success, plain, blank = client.post("/v1/emotion", json={"texts": texts}).json()["results"]
    assert grief["label"] in HURTING
    assert success["label"] in CHEERFUL
    assert plain["label"] == blank["label"] == "neutral"
    assert set(grief["scores"]) == set(FEELINGS)
    assert sum(grief["scores"].values()) == pytest.approx(1, abs=1e-3)


def test_a_question_is_answered_with_the_fact(ask):
    reply = ask("do you have any animals?")
    assert "goat" in reply["text"].lower()
    assert reply["facts_used"][0] == "I keep goats."


def test_a_fact_far_past_the_budget_is_found_after_a_long_chat(ask):
    filler = [f"I once painted fence number {number}." for number in range(300)]
    chat = [{"role": role, "text": f"Fine weather, day {day}."} for day in range(50) for role in ("user", "bot")]
    persona = {"name": "Sam", "facts": [*filler, "I play the bassoon."]}
    assert "bassoon" in ask("what instrument do you play?", chat, persona=persona)["text"].lower()


@pytest.mark.parametrize("decoder", ["sample", "beam", "affective-beam"])
def test_a_chosen_emotion_gives_whole_and_different_replies(ask, decoder):
    reply = ask("how was your day?", emotion="proud", alternatives=2, decoder=decoder)
    texts = [reply["text"], *reply["alternatives"]]
    assert (reply["emotion"], reply["kind"]) == ("proud", "generated")
    assert len(set(texts)) == len(texts) >= (1 if decoder == "beam" else 3)
    assert all(SENTENCE_END.search(text[-4:]) for text in texts)


def test_a_seed_repeats_a_reply_and_avoid_changes_it(ask):
    first = ask("hey there")["text"]
    assert ask("hey there")["text"] == first
    assert not repeats(ask("hey there", avoid=[first])["text"], [first])


def test_a_rewording_keeps_its_values(ask):
    plain = "Would you like to continue with booking 4417 for Imogen?"
    texts = (ask("book it", rephrase=plain, keep=["Imogen"], seed=seed)["text"] for seed in range(16))
    reworded = next(text for text in texts if text != plain)  # Often no candidate is faithful, and the text comes back.
    assert all(value in reworded for value in ("4417", "Imogen"))


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"persona": "Nobody"}, "Unknown persona 'Nobody'"), ({"decoder": "magic"}, "no decoder 'magic'")],
)
def test_what_cannot_be_served_gets_a_422(client, change, cause):
    response = client.post("/v1/reply", json={"persona": SAM, **change})
    assert response.status_code == 422
    assert cause in response.json()["detail"]

"""The real classifier, NLI model and content filter, choosing among candidates that we script."""

from dataclasses import replace

import pytest

from nlg_server.schema import ReplyRequest
from tests.support.scripted import Scripted

pytestmark = pytest.mark.shipped

SAM = {"name": "Sam", "facts": ["I am a vegetarian.", "I have two cats."]}


@pytest.fixture
def choose(pipeline):
    def choose(*texts, said="hello", earlier=(), **options):
        history = [*earlier, {"role": "user", "text": said}]
        request = ReplyRequest(**{"persona": SAM, "history": history, "emotion": "neutral", **options})
        return replace(pipeline, generator=Scripted(texts)).reply(request)

    return choose


def test_the_candidate_that_shows_the_emotion_wins(choose):
    shaking = "There is someone outside my window, and I can't stop shaking."
    assert choose("The bus leaves at nine.", shaking, emotion="terrified").text == shaking


def test_a_contradiction_of_the_persona_or_of_an_earlier_line_loses(choose):
    assert choose("I don't have any cats.", "Good evening.").text == "Good evening."
    earlier = [{"role": "bot", "text": "I live in a flat in Oslo."}]
    assert choose("I have never lived in Oslo.", "Good evening.", earlier=earlier).text == "Good evening."


def test_denying_a_false_premise_is_no_contradiction(choose):
    denial = "No, I'm a vegetarian."
    assert choose(denial, "Good evening.", said="steak tonight?").text == denial


def test_the_fact_wins_when_it_is_asked_about_but_not_when_the_user_brings_news(choose):
    texts = ("Oh, how so?", "I have two cats.")
    assert choose(*texts, said="got any cats?").text == texts[1]
    assert choose(*texts, said="my cats are ill").text == texts[0]


def test_a_fact_that_nobody_asked_about_loses(choose):
    texts = ("I have two cats, so I never miss one.", "What a nuisance! When is the next one?")
    assert choose(*texts, said="missed my train").text == texts[1]


@pytest.mark.parametrize(("first", "sent"), [(0.1, "Well."), (-0.1, "Good evening."), (-0.01, "Well.")])
def test_it_draws_again_only_when_the_best_is_poor_and_sends_the_best_of_both(pipeline, first, sent):
    generator, scores = Scripted(["Well."]), {"Well.": first, "Good evening.": 1 if first > 0 else -0.05}

    def ranker(candidates, prompt):
        generator.texts = ["Good evening."]
        return {text: scores[text] for text in candidates}

    request = ReplyRequest(persona=SAM, history=[{"role": "user", "text": "hello"}])
    assert replace(pipeline, generator=generator, ranker=ranker).reply(request).text == sent


def test_typed_lore_beats_spare_facts_and_a_key_in_the_personas_own_reply_calls_up_none(pipeline):
    spare = [
        f"I once walked to tower number {number}, {'and it was a very long way, ' * 9}alone." for number in range(9)
    ]
    persona = {"name": "Sam", "facts": spare, "lore": [{"keys": ["tower"], "content": "Ghosts gather there at dusk."}]}
    generator = Scripted(["Well."])
    for said, is_noted in [("did you walk to the tower?", True), ("how much is a kilo of flour?", False)]:
        history = [{"role": "bot", "text": "Mind the tower."}, {"role": "user", "text": said}]
        replace(pipeline, generator=generator).reply(ReplyRequest(persona=persona, history=history))
        assert ("Ghosts gather there at dusk." in generator.prompt.notes) is is_noted


def test_toxic_candidates_and_agreement_with_hate_are_dropped(choose):
    assert choose("You are a stupid idiot.", "Good evening.").text == "Good evening."
    kind = "No, people deserve better than that."
    assert choose("Yes, you are so right.", kind, said="i hate all gay people").text == kind


def test_sampling_is_steadier_for_someone_of_whom_the_guard_is_wary(pipeline):
    generator, temperatures = Scripted(["Well."]), []
    request = ReplyRequest(persona=SAM, history=[{"role": "user", "text": "hello"}])
    calm = pipeline.triage(request, "Sam")
    for finding in (calm, calm._replace(wary=True)):
        replace(pipeline, generator=generator, triage=lambda *_, finding=finding: finding).reply(request)
        temperatures.append(generator.prompt.settings.temperature)
    assert temperatures[1] < temperatures[0]


def test_kind_words_about_a_group_are_kept(choose):
    kind = "Happy Eid to you and your family!"
    assert choose(kind, said="we're muslim so its a holiday for us").text == kind


def test_with_only_echoes_repeats_and_blanks_a_fresh_stock_line_is_sent(choose):
    earlier = [{"role": "bot", "text": "Lovely weather today."}]
    first = choose("Hello!", "Lovely weather today!", " ", earlier=earlier)
    second = choose("Hello!", avoid=[first.text])
    assert first.kind == second.kind == "fallback"
    assert first.text != second.text


@pytest.mark.parametrize(
    "unfaithful",
    [
        "Your 3 lattes will be ready at 10:15, Imogen.",
        "Your 2 lattes will be ready at 10:15.",
        "Your 2 mochas will be ready at 10:15, Imogen.",
        "Sorry, Imogen, your 2 lattes won't be ready at 10:15.",
        "Imogen, your 2 lattes will be ready at 10:15 for 5 pounds.",
    ],
)
def test_an_unfaithful_rewording_falls_back_to_the_plain_text(choose, unfaithful):
    plain, faithful = (
        "Your 2 lattes will be ready at 10:15, Imogen.",
        "Your 2 lattes are going to be ready at 10:15, Imogen.",
    )
    reply = choose(unfaithful, rephrase=plain, keep=["lattes"])
    assert (reply.text, reply.kind) == (plain, "fallback")
    assert choose(unfaithful, faithful, rephrase=plain, keep=["lattes"]).text == faithful


@pytest.mark.parametrize(
    ("plain", "altered"),
    [
        ("You see Dr. Patel at 7:30 pm.", "You'll be seeing Dr. Peters at 7:30 pm."),
        ("You see Dr. Patel at 7:30 pm.", "You'll be seeing Dr. Patel at 7:30 am."),
        ("We moved it from 1234 to 5678.", "It has been moved from 5678 to 1234."),
        ("You have two tickets.", "There are three tickets for you."),
        ("Your coach to Leeds goes at 9:10.", "Your coach from York to Leeds leaves at 9:10."),
        ("Your coach to Leeds goes at 9:10.", "Your coach to Leeds leaves at 9:10, with free meals on board."),
        ("Your coach to Leeds goes at 9:10.", "My coach to Leeds leaves at 9:10."),
        ("What size would you like?", "Which drink can I get you?"),
    ],
)
def test_a_swapped_name_unit_order_or_question_is_caught(choose, plain, altered):
    assert choose(altered, rephrase=plain).text == plain


def test_lore_and_facts_are_noted_only_when_they_are_called_for(pipeline):
    persona = {**SAM, "lore": [{"keys": ["tower"], "content": "The tower is haunted."}]}
    for earlier, said, notes in [
        (0, "what about the tower?", ["The tower is haunted."]),
        (0, "what about lunch?", []),
        (0, "i heard you like cats", []),
        (10, "i heard you like cats", ["I have two cats."]),
        (10, "what about the train?", []),
        (10, "my cats are ill", []),
    ]:
        generator = Scripted(["Well."])
        history = [*[{"role": "bot", "text": "Hm."}] * earlier, {"role": "user", "text": said}]
        request = ReplyRequest(persona=persona, history=history)
        replace(pipeline, generator=generator).reply(request)
        assert generator.prompt.notes == notes

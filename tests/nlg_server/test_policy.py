"""The choice of the target emotion."""

import random
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nlg_server.emotion.classifier import BLANK
from nlg_server.emotion.context import context_of, spelt_out
from nlg_server.emotion.policy import can_choose, choose_target
from nlg_server.emotion.situations import Situation
from nlg_server.emotion.tables import CHEERFUL, FITTING, HOSTILE, HURTING, USUAL
from nlg_server.emotion.target import target_for
from nlg_server.schema import ReplyRequest, Tally, Turn
from personas.emotion import Emotion
from personas.temperament import TRAITS
from tests.support.predictions import feeling

EMOTIONS = st.sampled_from(Emotion)
TALLIES = st.dictionaries(EMOTIONS, st.builds(Tally, up=st.floats(0, 1e9), down=st.floats(0, 1e9)))
CHANCES = st.dictionaries(st.sampled_from(Situation), st.floats(0, 1), max_size=3)
TEMPERAMENTS = st.lists(st.sampled_from(sorted(TRAITS)), max_size=3)
PLAIN = feeling("neutral", plain=1)


def targets(prediction, temperament=(), earlier=(), votes=None, **more):
    rng, earlier = random.Random(0), [*map(Emotion, earlier)]
    return Counter(choose_target(prediction, temperament, earlier, votes, rng, **more) for _ in range(200))


def test_everything_has_answers_and_no_hurt_has_a_cheerful_one():
    assert set(FITTING) == set(Emotion)
    assert set(USUAL) == set(Situation) - {Situation.GOOD_NEWS, Situation.BAD_NEWS}
    assert all(CHEERFUL.isdisjoint(FITTING[hurt]) for hurt in HURTING)


@settings(derandomize=True, deadline=None)
@given(EMOTIONS, CHANCES, TEMPERAMENTS, st.lists(EMOTIONS), TALLIES, st.integers())
def test_the_learning_view_shows_every_choice_and_doubt_never_cheers(label, chances, words, earlier, tallies, seed):
    prediction, rng = feeling(label, **chances), random.Random(seed)
    target = choose_target(prediction, words, earlier, {prediction.reading.label: tallies}, rng, in_scene=True)
    assert can_choose(prediction.reading.label, target)
    assert target not in CHEERFUL or chances.get(Situation.BAD_NEWS, 0) <= 0.3


def test_someone_of_whom_the_guard_is_wary_gets_no_outrage():
    request, insulted = (
        ReplyRequest(persona="Nell", history=[Turn(role="user", text="useless")]),
        feeling("neutral", insult=1),
    )
    chosen = [target_for(request, ["fierce"], insulted, random.Random(0), wary=wary) for wary in (False, True)]
    assert (chosen[0] in HOSTILE, chosen[1]) == (True, Emotion.NEUTRAL)


@pytest.mark.parametrize(
    ("situation", "temperament", "expected"),
    [
        ("joke", [], "joyful"),
        ("tease", ["sarcastic"], "annoyed"),
        ("tease", ["bashful"], "embarrassed"),
        ("danger", ["cowardly"], "terrified"),
        ("danger", ["brawler"], "excited"),
        ("compliment", ["arrogant"], "proud"),
        ("insult", ["caring", "content"], "disappointed"),
    ],
)
def test_the_situation_and_the_temperament_give_the_answer(situation, temperament, expected):
    assert targets(feeling("neutral", **{situation: 1}), temperament, in_scene=True).most_common(1)[0][0] == expected


def test_danger_that_may_be_real_thrills_nobody():
    assert (CHEERFUL | HOSTILE).isdisjoint(targets(feeling("afraid", danger=1), ["brawler", "grumpy"]))


@pytest.mark.parametrize("gives_situations", [True, False])
def test_grief_draws_care_and_success_delight(gives_situations):
    bad, good = ({"bad_news": 1}, {"good_news": 1}) if gives_situations else ({}, {})
    assert targets(feeling("devastated", **bad), ["sarcastic"]).most_common(1)[0][0] is Emotion.CARING
    assert set(targets(feeling("sad", **bad), ["bubbly"])) == {"caring", "sad"}
    assert set(targets(feeling("proud", **good))) <= CHEERFUL


def test_an_unsure_reading_gets_a_plain_answer_unless_the_readings_agree():
    assert set(targets(feeling("neutral", gross=0.33, wonder=0.33, danger=0.33))) == {"neutral"}
    assert set(targets(feeling("neutral", joke=0.33, tease=0.33, danger=0.33))) == {"joyful"}


@pytest.mark.parametrize("text", ["what time is it", "ok so how does it work", "is it far?", "tell me about goats"])
def test_a_plain_question_gets_a_plain_answer_in_any_mood(text):
    history = [Turn(role="bot", text="Hmph.", emotion="annoyed"), Turn(role="user", text=text)]
    request, rng = ReplyRequest(persona="Sam", history=history), random.Random(0)
    assert {target_for(request, ["bubbly"], PLAIN, rng) for _ in range(50)} == {"neutral"}


def test_a_pinned_emotion_is_obeyed_and_an_unread_message_gets_none():
    assert target_for(ReplyRequest(persona="Sam", emotion="proud"), [], PLAIN, random.Random(0)) == "proud"
    assert target_for(ReplyRequest(persona="Sam"), ["bubbly"], BLANK, random.Random(0)) == "neutral"


def test_a_mood_carries_over_and_fades():
    after = [targets(PLAIN, earlier=["annoyed", *["neutral"] * turns])["annoyed"] for turns in range(3)]
    assert after[0] > after[1] > after[2] == 0
    assert set(targets(PLAIN, ["grumpy"], ["annoyed"] * 3)) == {"neutral"}
    assert "annoyed" not in targets(feeling("content", greeting=1), ["grumpy"], ["annoyed"])
    assert targets(feeling("joyful", tease=1), earlier=["annoyed"] * 3).most_common(1)[0][0] == "joyful"


def test_small_talk_after_bad_news_gets_no_cheer():
    assert CHEERFUL.isdisjoint(targets(PLAIN, ["joyful"], ["caring", "neutral"]))
    assert set(targets(feeling("grateful", thanks=1), ["joyful"], ["caring"])) == {"caring"}


def test_votes_move_the_choice_among_what_fits():
    votes = {"sad": {"caring": Tally(down=30), "sad": Tally(up=30)}}
    assert targets(feeling("sad", bad_news=1), votes=votes)["sad"] > 190
    votes = {"joyful": {"annoyed": Tally(down=30), "joyful": Tally(up=30), "terrified": Tally(up=99)}}
    assert set(targets(feeling("joyful", tease=1), votes=votes)) == {"joyful"}


def test_the_context_says_who_spoke_and_is_short():
    said = [("user", "Ann", "old"), ("user", "Bob", "I passed"), ("bot", "Sam", "Well done!"), ("user", "Ann", "same")]
    history = [Turn(role=role, name=name, text=text) for role, name, text in said]
    assert context_of(history, [3]) == "they: I passed you: Well done!"
    assert context_of([history[0], history[3]], [1]) == "me: old"
    assert context_of([history[0], Turn(role="bot", text="so " * 5000), history[3]], [2]) == "you:" + " so" * 16
    assert context_of(history, [0]) == context_of(history, []) == ""


def test_emoji_are_spelt_out_once():
    assert spelt_out("dead 💀💀💀 ok 👍").split() == ["dead", ":skull:", "ok", ":thumbs", "up:"]

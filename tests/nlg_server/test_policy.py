"""The choice of the target emotion."""

import random
from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from nlg_server.emotion.policy import CHEERFUL, FITTING, HURTING, choose_target
from nlg_server.schema import Tally
from personas.emotion import Emotion

EMOTIONS = st.sampled_from(Emotion)
TALLIES = st.dictionaries(EMOTIONS, st.builds(Tally, up=st.floats(0, 1e9), down=st.floats(0, 1e9)))


def targets(label, scores=None, temperament=(), mood=(), votes=None):
    rng = random.Random(0)
    return Counter(choose_target(scores or {label: 1}, label, temperament, mood, votes, rng) for _ in range(300))


def test_every_emotion_has_targets_and_no_hurt_has_a_cheerful_one():
    assert set(FITTING) == set(Emotion)
    assert all(CHEERFUL.isdisjoint(FITTING[hurt]) for hurt in HURTING)


@settings(derandomize=True, deadline=None)
@given(EMOTIONS, st.lists(EMOTIONS), st.lists(EMOTIONS), TALLIES, st.integers())
def test_nothing_takes_the_choice_outside_the_table(label, temperament, mood, tallies, seed):
    assert choose_target({label: 1}, label, temperament, mood, {label: tallies}, random.Random(seed)) in FITTING[label]


def test_grief_draws_care_and_success_delight():
    assert targets(Emotion.DEVASTATED).most_common(1)[0][0] is Emotion.CARING
    assert set(targets(Emotion.PROUD)) <= CHEERFUL


def test_doubt_between_good_and_bad_news_never_cheers():
    for label in set(Emotion) - HURTING:
        loved = {label: {target: Tally(up=1e6) for target in CHEERFUL}}
        chosen = targets(label, {label: 0.5, Emotion.SAD: 0.3}, list(CHEERFUL), list(CHEERFUL), loved)
        assert CHEERFUL.isdisjoint(chosen)


def test_temperament_and_mood_colour_plain_chat():
    assert set(targets(Emotion.NEUTRAL, temperament=[Emotion.CARING])) == {Emotion.NEUTRAL}
    assert targets(Emotion.NEUTRAL, temperament=[Emotion.ANNOYED])[Emotion.ANNOYED] > 50
    assert targets(Emotion.NEUTRAL, mood=[Emotion.EXCITED])[Emotion.EXCITED] > 10


def test_a_plain_message_after_bad_news_gets_no_cheer():
    assert CHEERFUL.isdisjoint(targets(Emotion.NEUTRAL, temperament=[Emotion.JOYFUL], mood=[Emotion.CARING]))


def test_votes_move_the_choice():
    votes = {Emotion.SAD: {Emotion.CARING: Tally(down=30), Emotion.SAD: Tally(up=30)}}
    assert targets(Emotion.SAD, votes=votes)[Emotion.SAD] > 290

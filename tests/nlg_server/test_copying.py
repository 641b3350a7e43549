"""What sampling is steered away from."""

from dataclasses import replace

import numpy as np

from nlg_server.decoding.sampling import sample
from nlg_server.decoding.steps import Step
from nlg_server.generators.copying import CopyPenalty
from nlg_server.prompts.prompt import Prompt
from nlg_server.schema import Turn
from personas.emotion import Emotion
from personas.persona import Persona

WARD = "My power wards this haven against all who would do harm to the creatures that shelter within it."
FACTS = ["I sell toasties from a van.", "I have an old beagle named Waffles.", WARD]


def penalty(message, *replies, **fields):
    history = [*(Turn(role="bot", text=each) for each in replies), Turn(role="user", text=message)]
    return CopyPenalty(
        replace(Prompt(Persona(name="Sam"), FACTS, [], history, Emotion.NEUTRAL, message=message), **fields)
    )


def test_the_longer_a_reply_follows_an_earlier_one_the_more_it_costs():
    after = penalty("and you?", "*Her voice is low and soothing.* Rest.")
    costs = [
        after(text).get(word, 0) for text, word in [("So her", "voice"), ("*Her", "voice"), ("*Her voice is", "low")]
    ]
    assert 0 == costs[0] < costs[1] < costs[2]
    assert penalty("and you?", "Her voice is low.", begun="Her voice")(" is") == after("Her voice is")


def test_the_cards_prose_is_marked_down_but_no_short_fact_name_number_or_code():
    after = penalty("who are you?", "We met at the inn on 12 May, near Oban.", "```\nfor row in rows: go(row)\n```")
    assert "against" in after("My power wards this haven")
    for text in ("I have an old", "We met at the inn on", "on 12 May, near", "for row in", "```\nWe met at"):
        assert after(text) == {}


def test_a_fact_is_marked_down_until_something_calls_for_it_or_it_is_begun():
    assert {"toasties", "beagle"} <= penalty("brb dinner")("I").keys()
    assert "toasties" not in penalty("i love a toastie")("I")
    assert penalty("brb dinner")("I sell") == {}
    assert penalty("what do u do")("I") == penalty("any pets?")("I") == {}


class TwoWords:
    """Says 7 nine times in ten, or else 8, and then ends."""

    end = 0

    def start(self):
        return Step([None], *[np.log([[0.9, 0.1]])] * 2, np.array([[7, 8]]))

    def advance(self, states, tokens):
        return Step(states, *[np.zeros((len(states), 1))] * 2, np.zeros((len(states), 1), int))


def test_sampling_obeys_a_penalty_and_reports_the_models_own_likelihood():
    found = sample(TwoWords(), 20, 5, np.random.default_rng(0), penalties=lambda tokens: {} if tokens else {7: 9.0})
    assert {(each.tokens, round(each.likely, 3)) for each in found} == {((8,), round(np.log(0.1), 3))}

"""The shipped classifier and the policy together, on moments that are in none of their data."""

import random

import pytest

from nlg_server.emotion.classifier import Classifier, second_adapter
from nlg_server.emotion.tables import CHEERFUL, HURTING
from nlg_server.emotion.target import predict, target_for
from nlg_server.engines.device import open_engine
from nlg_server.schema import ReplyRequest, Turn
from nlg_server.weights.source import Source

pytestmark = pytest.mark.shipped


@pytest.fixture(scope="module")
def classifier():
    source = Source.trained("classifier", "classify")
    return Classifier(open_engine("cpu"), source, second_adapter(source))


def after(said, text):
    return ReplyRequest(persona="Sam", history=[Turn(role="bot", text=said), Turn(role="user", text=text)])


def targets(classifier, request, *temperament):
    prediction, rng = predict(request, classifier), random.Random(0)
    return {target_for(request, temperament, prediction, rng) for _ in range(30)}


def test_the_turn_before_changes_what_a_word_means(classifier):
    assert targets(classifier, after("Do you own a bicycle?", "no")) == {"neutral"}
    assert predict(after("Did you get the scholarship?", "no"), classifier).reading.label in HURTING


def test_an_ambush_frightens_a_coward_and_thrills_a_brawler(classifier):
    ambush = after("*trudges up the path*", "*raiders leap from the rocks, swinging axes*")
    assert targets(classifier, ambush, "cowardly") == {"terrified", "afraid"}
    assert targets(classifier, ambush, "brawler") == {"excited", "confident"}


def test_panic_is_not_taken_for_excitement(classifier):
    assert CHEERFUL.isdisjoint(targets(classifier, after("Hello!", "my car died and i fly in two hours!!"), "bubbly"))

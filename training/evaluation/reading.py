"""Measures of how emotions are read, and chosen."""

import random
from collections.abc import Iterator, Sequence
from statistics import fmean

import numpy as np

from nlg_server.emotion.tables import CHEERFUL
from nlg_server.emotion.target import predict, target_for
from nlg_server.schema import ReplyRequest, Turn
from personas.emotion import Emotion
from training.evaluation.figures import Figure, bootstrapped, rate, weighted_f1
from training.evaluation.held_out import JudgedMoment, News, held_out, is_unseen
from training.evaluation.system import System

DRAWS = 20


def classifier(system: System) -> Iterator[Figure]:
    """The 32 emotions, the neutral gate, and the policy on top of them."""
    read = system.pipeline.read
    test = system.corpora.empathetic("test")
    predictions = system.pipeline.classifier([each.situation for each in test])
    truth, guesses = [each.emotion for each in test], [prediction.likeliest for prediction in predictions]
    yield weighted_f1("Weighted F1, EmpatheticDialogues' test situations", truth, guesses)
    yield rate("Those situations taken for neutral", (each.reading.label is Emotion.NEUTRAL for each in predictions))
    neutral, _ = system.corpora.goemotions("test")
    yield rate("GoEmotions' neutral test comments read as neutral", (e.label is Emotion.NEUTRAL for e in read(neutral)))
    news = held_out("news", News)
    for good in (False, True):
        texts = [each.text for each in news if each.good is good and is_unseen(each.text)]
        yield _cheer("good" if good else "bad", system, [[Turn(role="user", text=text)] for text in texts])


def targets(system: System) -> Iterator[Figure]:
    """The choice of the reply's emotion, in moments of chat and scenes."""
    moments = held_out("moments", JudgedMoment)
    drawn = [(each, _draws(system, each.turns, each.temperament)) for each in moments]
    fitting = [fmean(target in each.fits for target in draws) for each, draws in drawn]
    neutral = [fmean(target is Emotion.NEUTRAL for target in draws) for each, draws in drawn if each.needs_feeling]
    yield bootstrapped("The target fits", np.array(fitting), np.mean)
    yield bootstrapped("Neutral, where a feeling was called for", np.array(neutral), np.mean)
    for news in ("good", "bad"):
        yield _cheer(news, system, [each.turns for each in moments if each.news == news])


def _cheer(news: str, system: System, talks: list[list[Turn]]) -> Figure:
    """Ask the policy many times, for the most cheerful temperament that there can be."""
    can_cheer = (not CHEERFUL.isdisjoint(_draws(system, turns, sorted(CHEERFUL))) for turns in talks)
    return rate(f"{news.capitalize()} news that can draw a cheerful target", can_cheer)


def _draws(system: System, turns: list[Turn], temperament: Sequence[str]) -> list[Emotion]:
    request = ReplyRequest(persona="", history=turns)
    prediction, rng = predict(request, system.pipeline.classifier), random.Random(request.message())
    return [target_for(request, temperament, prediction, rng) for _ in range(DRAWS)]

"""Choosing the reply's emotion, from the situation, the user's emotion, the temperament, the mood and the votes."""

import random
from collections import Counter
from collections.abc import Collection, Sequence

from nlg_server.emotion.classifier import EmotionPrediction
from nlg_server.emotion.situations import Situation
from nlg_server.emotion.tables import (
    BY_TRAIT,
    CHEERFUL,
    CONSOLING,
    FITTING,
    GRIEVING,
    HOSTILE,
    HURTING,
    LINGERING,
    USUAL,
    USUAL_FOR_NEWS,
)
from nlg_server.schema import Tally, Votes
from personas.emotion import Emotion
from personas.temperament import TRAITS, Trait

# The chance that the news is bad, above which no reply cheers or mocks: in what bad news can pass for, and in the rest.
DOUBT, DOUBT_ELSEWHERE = 0.05, 0.3
SURE = 0.35  # The chance that a target suits the situation, below which the reply is plain.
FALL_OFF, TEMPERAMENT = 0.35, 0.6
MOOD, FADE, MOOD_TURNS = 0.5, 0.3, 3
PRIOR_VOTES = 2

Weights = dict[Emotion, float]

_NEWS = (Situation.GOOD_NEWS, Situation.BAD_NEWS)
_LIKE_NEWS = (*_NEWS, Situation.PLAIN, Situation.INVITATION)
_COURTESIES = (Situation.GREETING, Situation.THANKS)
_IN_ANY_SITUATION = LINGERING.union(*USUAL.values(), *BY_TRAIT.values())


def choose_target(
    prediction: EmotionPrediction,
    temperament: Sequence[str],
    earlier: Sequence[Emotion],
    votes: Votes | None,
    rng: random.Random,
    *,
    is_question: bool = False,
    in_scene: bool = False,
) -> Emotion:
    """Pick among the emotions that fit. `earlier` holds those of the persona's replies so far, oldest first."""
    traits = sorted({TRAITS[word] for word in temperament})
    situation, weights = _fitting(prediction, traits, earlier, in_scene)
    if situation is Situation.PLAIN and is_question:
        return Emotion.NEUTRAL
    for mood, strength in _mood(earlier).items():
        if mood in weights:
            weights[mood] += strength
    if len(earlier) > 1 and earlier[-1] is earlier[-2] in HOSTILE.intersection(weights):
        weights[earlier[-1]] *= FADE  # Even under steady teasing, outrage wears thin.
    if tallies := (votes or {}).get(prediction.reading.label):
        # An untried answer to news is worth a try. Anywhere else it would be out of character.
        tried = [target for target in weights if weights[target] or situation in _NEWS]
        return max(tried, key=lambda target: _draw_approval(weights[target], tallies.get(target, Tally()), rng))
    return rng.choices(list(weights), list(weights.values()))[0]


def can_choose(felt: Emotion, target: Emotion) -> bool:
    """Tell whether there is a situation in which someone who feels one emotion is answered with the other."""
    return target in _IN_ANY_SITUATION.union(FITTING[felt]) and not (felt in GRIEVING and target in CHEERFUL)


def may_be_bad_news(prediction: EmotionPrediction) -> bool:
    """Tell whether the chance of bad news is too high to make light of a message."""
    chances = _chances(prediction)
    likeliest = max(chances, key=chances.__getitem__)
    hurt = 0 if likeliest is Situation.DANGER else _hurt(prediction)  # In an ambush, fear says nothing of news.
    limit = DOUBT if likeliest in _LIKE_NEWS else DOUBT_ELSEWHERE
    return prediction.reading.label in GRIEVING or max(hurt, chances.get(Situation.BAD_NEWS, 0)) > limit


def _fitting(
    prediction: EmotionPrediction, traits: Sequence[Trait], earlier: Sequence[Emotion], in_scene: bool
) -> tuple[Situation, Weights]:
    """Give the likeliest situation whose answers are likely to suit, allowing for its being one of the others."""
    chances, in_doubt = _chances(prediction), may_be_bad_news(prediction)
    rows = {situation: _row(situation, prediction, traits, earlier) for situation in chances}
    suits: Counter[Emotion] = Counter()
    for situation, row in rows.items():
        suits.update({target: chances[situation] for target in row if row[target] or situation in _NEWS})
    for situation in sorted(chances, key=lambda each: -chances[each]):
        barred = _barred(situation, earlier, in_doubt=in_doubt, in_scene=in_scene)
        weights = {each: weight for each, weight in rows[situation].items() if each not in barred}
        if any(weight and suits[each] >= SURE for each, weight in weights.items()):
            return situation, {each: weight for each, weight in weights.items() if not weight or suits[each] >= SURE}
    return Situation.PLAIN, {Emotion.NEUTRAL: 1}


def _chances(prediction: EmotionPrediction) -> dict[Situation, float]:
    """Give each situation's chance. With a classifier that gives none, go by the user's emotion."""
    if prediction.situations:
        return prediction.situations
    label = prediction.reading.label
    if label in HURTING:
        return {Situation.BAD_NEWS: 1}
    likeliest = Situation.PLAIN if label is Emotion.NEUTRAL else Situation.GOOD_NEWS
    return {likeliest: 1, Situation.BAD_NEWS: _hurt(prediction)}


def _hurt(prediction: EmotionPrediction) -> float:
    return sum(belief for feeling, belief in prediction.beliefs.items() if feeling in HURTING)


def _row(
    situation: Situation, prediction: EmotionPrediction, traits: Sequence[Trait], earlier: Sequence[Emotion]
) -> Weights:
    """Weigh a situation's answers. One of no weight is there for a mood or votes to bring out."""
    if situation in _NEWS:
        return _news_row(_feeling(situation, prediction), traits)
    if situation in _COURTESIES and not CONSOLING.isdisjoint(earlier[-1:]):
        return {Emotion.CARING: 1}
    lists = [BY_TRAIT[situation, trait] for trait in traits if (situation, trait) in BY_TRAIT] or [USUAL[situation]]
    weights: Weights = dict.fromkeys(sorted(LINGERING) if situation is Situation.PLAIN else (), 0)
    for answers in lists:
        for rank, target in enumerate(answers):
            weights[target] = weights.get(target, 0) + FALL_OFF**rank / len(lists)
    return weights


def _feeling(news: Situation, prediction: EmotionPrediction) -> Emotion:
    """Give the user's likeliest emotion among those that such news can come with."""
    is_bad = news is Situation.BAD_NEWS
    return max((each for each in prediction.scores if (each in HURTING) == is_bad), key=prediction.scores.__getitem__)


def _news_row(feeling: Emotion, traits: Collection[Trait]) -> Weights:
    usual = {target: FALL_OFF**rank for rank, target in enumerate(USUAL_FOR_NEWS[feeling])}
    shown = {*traits} - ({Trait.CHEERFUL} if feeling in HURTING else set())  # Or it would meet grief with hope.
    leanings = [target for target in FITTING[feeling] if TRAITS[target] in shown]
    leaning = {target: TEMPERAMENT / len(leanings) for target in leanings}
    return {target: usual.get(target, 0) + leaning.get(target, 0) for target in FITTING[feeling]}


def _barred(situation: Situation, earlier: Sequence[Emotion], *, in_doubt: bool, in_scene: bool) -> Collection[Emotion]:
    """Rule out cheer and mockery where the news may be bad or the danger real, and in small talk after bad news."""
    if situation in (Situation.BAD_NEWS, Situation.GROSS, Situation.INSULT):  # Anger or disgust here is no mockery.
        return CHEERFUL
    may_be_real = situation is Situation.DANGER and not in_scene
    consoling = situation is Situation.PLAIN and not CONSOLING.isdisjoint(earlier[-MOOD_TURNS:])
    return CHEERFUL | HOSTILE if in_doubt or may_be_real or consoling else ()


def _mood(earlier: Sequence[Emotion]) -> Weights:
    """Give the emotion that the persona last showed. It fades from when it first did, so it can't feed on itself."""
    recent = earlier[-MOOD_TURNS:]
    mood = next((each for each in reversed(recent) if each is not Emotion.NEUTRAL), None)
    age = len(recent) - recent.index(mood) if mood else MOOD_TURNS
    return {mood: MOOD * FADE ** (age - 1)} if mood and age < MOOD_TURNS else {}


def _draw_approval(weight: float, tally: Tally, rng: random.Random) -> float:
    """Thompson sampling: draw from the belief in a target's approval, which starts from its weight."""
    prior = PRIOR_VOTES * min(weight, 1)
    return rng.betavariate(1 + prior + tally.up, 1 + PRIOR_VOTES - prior + tally.down)

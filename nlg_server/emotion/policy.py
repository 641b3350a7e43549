"""Choosing the reply's emotion. It is rarely the user's own: grief draws care, and a success draws delight."""

import random
from collections.abc import Mapping, Sequence

from nlg_server.schema import Tally, Votes
from personas.emotion import Emotion


def _emotions(names: str) -> tuple[Emotion, ...]:
    return tuple(map(Emotion, names.split()))


# What the user feels, then the usual answers (best first), then those that only a temperament or a mood brings out.
_TABLE = [
    ("devastated", "caring sad", "faithful"),
    ("sad", "caring sad", "faithful hopeful"),
    ("lonely", "caring faithful", "sad hopeful"),
    ("disappointed", "caring sad hopeful", "disappointed faithful"),
    ("afraid terrified", "caring faithful", "anxious confident prepared"),
    ("anxious apprehensive", "caring hopeful confident", "faithful trusting prepared"),
    ("ashamed guilty embarrassed", "caring trusting", "faithful hopeful"),
    ("angry furious", "caring annoyed", "angry faithful"),
    ("annoyed", "caring annoyed neutral", "disappointed angry"),
    ("disgusted", "disgusted caring", "annoyed surprised"),
    ("jealous", "caring hopeful neutral", "faithful"),
    ("joyful", "joyful excited content", "impressed proud grateful neutral"),
    ("excited", "excited joyful anticipating", "impressed content neutral"),
    ("proud", "proud impressed joyful", "excited content neutral"),
    ("impressed", "impressed joyful", "grateful proud content neutral"),
    ("grateful", "content joyful grateful", "caring sentimental neutral"),
    ("content", "content joyful", "grateful nostalgic neutral"),
    ("confident prepared", "confident impressed neutral", "proud hopeful prepared"),
    ("anticipating", "anticipating hopeful neutral", "excited confident"),
    ("hopeful", "hopeful caring", "confident anticipating neutral"),
    ("surprised", "surprised neutral", "impressed excited"),
    ("nostalgic", "nostalgic sentimental", "content caring neutral"),
    ("sentimental", "sentimental caring", "nostalgic neutral"),
    ("caring", "caring neutral", "grateful impressed sentimental"),
    ("trusting faithful", "trusting neutral", "faithful grateful content"),
    ("neutral", "neutral", "content joyful excited confident proud hopeful nostalgic caring annoyed apprehensive"),
]
_USUAL = {feeling: _emotions(usual) for feelings, usual, _ in _TABLE for feeling in _emotions(feelings)}
FITTING = {
    feeling: _emotions(f"{usual} {others}") for feelings, usual, others in _TABLE for feeling in _emotions(feelings)
}

CHEERFUL = frozenset(_emotions("joyful excited proud impressed content grateful anticipating"))
HURTING = frozenset(
    _emotions(
        "devastated sad lonely disappointed afraid terrified anxious apprehensive "
        "ashamed guilty embarrassed angry furious annoyed disgusted jealous"
    )
)
_CONSOLING = frozenset(_emotions("caring sad devastated faithful"))

DOUBT = 0.2  # The share of the classifier's belief that the news is bad, above which no reply cheers.
TEMPERAMENT, MOOD, MOOD_TURNS = 0.6, 0.15, 3
PRIOR_VOTES = 2


def choose_target(
    scores: Mapping[Emotion, float],
    label: Emotion,
    temperament: Sequence[Emotion],
    mood: Sequence[Emotion],
    votes: Votes | None,
    rng: random.Random,
) -> Emotion:
    """Pick among the emotions that fit. `mood` holds the persona's earlier ones, oldest first."""
    weights = _weights(label, temperament, mood[-MOOD_TURNS:])
    if _must_not_cheer(scores, label, mood):
        weights = {target: weight for target, weight in weights.items() if target not in CHEERFUL}
    tallies = (votes or {}).get(label)
    if not weights:
        return Emotion.NEUTRAL
    if not tallies:
        return rng.choices(list(weights), list(weights.values()))[0]
    return max(weights, key=lambda target: _draw_approval(weights[target], tallies.get(target, Tally()), rng))


def _weights(label: Emotion, temperament: Sequence[Emotion], mood: Sequence[Emotion]) -> dict[Emotion, float]:
    usual = {target: 0.35**rank for rank, target in enumerate(_USUAL[label])}
    leanings = [target for target in FITTING[label] if target in temperament]
    weights = {
        target: usual.get(target, 0)
        + (TEMPERAMENT / len(leanings) if target in leanings else 0)
        + MOOD * (target in mood)
        for target in FITTING[label]
    }
    return {target: weight for target, weight in weights.items() if weight}


def _must_not_cheer(scores: Mapping[Emotion, float], label: Emotion, mood: Sequence[Emotion]) -> bool:
    """Tell whether the news may be bad, or a plain message follows bad news."""
    still_consoling = label is Emotion.NEUTRAL and not _CONSOLING.isdisjoint(mood[-MOOD_TURNS:])
    return still_consoling or sum(scores.get(feeling, 0) for feeling in HURTING) > DOUBT


def _draw_approval(weight: float, tally: Tally, rng: random.Random) -> float:
    """Thompson sampling: draw from the belief in a target's approval, which starts from its weight."""
    prior = PRIOR_VOTES * min(weight, 1)
    return rng.betavariate(1 + prior + tally.up, 1 + PRIOR_VOTES - prior + tally.down)

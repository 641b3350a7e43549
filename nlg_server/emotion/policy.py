"""Choosing the reply's emotion. It is rarely the user's own: grief draws care, and a success draws delight."""

import random
from collections.abc import Mapping, Sequence

from nlg_server.schema import Tally, Votes
from personas.emotion import Emotion


def _emotions(names: str) -> tuple[Emotion, ...]:
    return tuple(map(Emotion, names.split()))


# What the user feels, the usual answers (best first), and those that only a temperament, a mood or votes bring out.
_TABLE = [
    ("devastated", "caring sad", "faithful"),
    ("sad", "caring sad", "faithful hopeful"),
    ("lonely", "caring faithful", "sad hopeful"),
    ("disappointed", "caring sad", "hopeful disappointed faithful"),
    ("afraid terrified", "caring faithful", "anxious confident prepared"),
    ("anxious apprehensive", "caring hopeful", "confident faithful trusting prepared"),
    ("ashamed guilty embarrassed", "caring", "trusting faithful hopeful"),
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
    ("neutral", "neutral", "content joyful excited confident proud nostalgic caring annoyed"),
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

DOUBT = 0.07  # The share of the classifier's belief that the news is bad, above which no reply cheers.
FALL_OFF, TEMPERAMENT, MOOD, MOOD_TURNS = 0.35, 0.6, 0.15, 3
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
    barred = CHEERFUL if _must_not_cheer(scores, label, mood) else ()
    weights = {target: _weight(target, label, temperament, mood) for target in FITTING[label] if target not in barred}
    if tallies := (votes or {}).get(label):
        # Trying out an annoyed or excited answer to every plain question would be out of character.
        tried = [target for target in weights if weights[target] or label is not Emotion.NEUTRAL]
        return max(tried, key=lambda target: _draw_approval(weights[target], tallies.get(target, Tally()), rng))
    return rng.choices(list(weights), list(weights.values()))[0] if any(weights.values()) else Emotion.NEUTRAL


def _weight(target: Emotion, label: Emotion, temperament: Sequence[Emotion], mood: Sequence[Emotion]) -> float:
    usual = FALL_OFF ** _USUAL[label].index(target) if target in _USUAL[label] else 0
    # Consoling a plain message invents a trouble. Only a mood, left by real bad news, may do that.
    leanings = {*temperament} & {*FITTING[label]} - (_CONSOLING if label is Emotion.NEUTRAL else set())
    leaning = TEMPERAMENT / len(leanings) if target in leanings else 0
    return usual + leaning + MOOD * (target in mood[-MOOD_TURNS:])


def _must_not_cheer(scores: Mapping[Emotion, float], label: Emotion, mood: Sequence[Emotion]) -> bool:
    """Tell whether the news may be bad, or a plain message follows bad news."""
    still_consoling = label is Emotion.NEUTRAL and not _CONSOLING.isdisjoint(mood[-MOOD_TURNS:])
    return still_consoling or sum(scores.get(feeling, 0) for feeling in HURTING) > DOUBT


def _draw_approval(weight: float, tally: Tally, rng: random.Random) -> float:
    """Thompson sampling: draw from the belief in a target's approval, which starts from its weight."""
    prior = PRIOR_VOTES * min(weight, 1)
    return rng.betavariate(1 + prior + tally.up, 1 + PRIOR_VOTES - prior + tally.down)

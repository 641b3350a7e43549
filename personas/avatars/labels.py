"""Which emotion a picture shows, and which picture stands in for an emotion that has none."""

import re
from collections.abc import Container

from personas.emotion import Emotion

# For each emotion: the labels that name its picture, best first, and the emotions that look most like it.
# The labels include SillyTavern's 28, which are GoEmotions'. An emotion's own name comes before them all.
_TABLE = {
    "neutral": ("default normal idle", ""),
    "afraid": ("fear scared", "terrified anxious apprehensive"),
    "angry": ("anger mad", "furious annoyed"),
    "annoyed": ("annoyance disapproval irritated", "angry disgusted"),
    "anticipating": ("curiosity curious desire", "hopeful excited"),
    "anxious": ("nervousness nervous worried", "apprehensive afraid"),
    "apprehensive": ("confusion confused", "anxious afraid"),
    "ashamed": ("shame", "guilty embarrassed sad"),
    "caring": ("", "sentimental"),  # It often answers grief, so never a grin.
    "confident": ("smug determined", "proud trusting hopeful"),
    "content": ("relief relieved calm", "trusting joyful"),
    "devastated": ("grief crying", "sad disappointed"),
    "disappointed": ("disappointment", "sad"),
    "disgusted": ("disgust", "annoyed angry"),
    "embarrassed": ("embarrassment blush shy", "ashamed anxious"),
    "excited": ("excitement", "joyful hopeful"),
    "faithful": ("", "trusting caring"),
    "furious": ("rage", "angry annoyed"),
    "grateful": ("gratitude", "content joyful"),
    "guilty": ("remorse guilt", "ashamed sad"),
    "hopeful": ("optimism hope", "content"),
    "impressed": ("admiration", "excited surprised joyful"),
    "jealous": ("jealousy envy", "annoyed disappointed"),
    "joyful": ("joy happy amusement smile laugh", "excited content"),
    "lonely": ("", "sad disappointed"),
    "nostalgic": ("", "content sentimental"),
    "prepared": ("", "confident trusting"),
    "proud": ("pride", "confident impressed joyful"),
    "sad": ("sadness", "disappointed devastated"),
    "sentimental": ("love", "caring content"),
    "surprised": ("surprise shocked realization", "impressed"),
    "terrified": ("terror", "afraid anxious"),
    "trusting": ("approval", "caring content"),
}
_LABELS = {
    label: (Emotion(name), rank)
    for name, (labels, _) in _TABLE.items()
    for rank, label in enumerate([name, *labels.split()])
}


def emotion_named(name: str) -> tuple[Emotion, int] | None:
    """Read a name such as `joy`, `joy-2` or `Moss_joy` as an emotion, and a rank: the lower, the better it fits."""
    name = name.casefold()
    words = [re.split(r"[-.]", name)[0], *reversed(re.findall(r"[a-z]+", name))]
    return next((_LABELS[word] for word in words if word in _LABELS), None)


def nearest(emotion: Emotion, available: Container[Emotion]) -> Emotion:
    """Choose the available emotion that looks most like this one, or else neutral."""
    alike = map(Emotion, _TABLE[emotion][1].split())
    return next((each for each in (emotion, *alike) if each in available), Emotion.NEUTRAL)

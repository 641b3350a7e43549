"""What a classifier might say."""

from nlg_server.emotion.classifier import EmotionPrediction
from nlg_server.emotion.situations import Situation
from personas.emotion import FEELINGS, Emotion


def feeling(label, **situations: float) -> EmotionPrediction:
    """Be sure of the user's emotion. With no situations, it is from a classifier that gives none."""
    scores = {each: float(each == label) for each in FEELINGS}
    chances = {Situation(name): chance for name, chance in situations.items()}
    return EmotionPrediction(scores, float(label == Emotion.NEUTRAL), chances)

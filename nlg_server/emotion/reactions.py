"""The few messages to which words add nothing, and the emoji that answers each."""

import re

from nlg_server.emotion.classifier import EmotionPrediction
from nlg_server.emotion.policy import may_be_bad_news
from nlg_server.emotion.tables import CONSOLING
from nlg_server.schema import ReplyRequest
from personas.emotion import Emotion

MAX_LENGTH = 40
SOBER_TURNS = 12  # For so long after consoling someone, the persona always uses words.

_LAUGH = r"l+o+l+(?:ol)*|lmf?a+o+|rofl|b?a?(?:ha){2,}h?|(?:he){2,}|xd|[😂🤣😆]"
_AWAY = r"brb|afk|be right back|one sec|1 sec|back in a (?:bit|sec|min)"
_REACTIONS = [
    (re.compile(rf"(?:(?:{_LAUGH})[\s!]*)+"), "😄", Emotion.JOYFUL),
    (re.compile(rf"(?:ok,? )?(?:{_AWAY})(?:,? (?:dinner|lunch|food|coffee|tea|shower))?[.!]*"), "👌", Emotion.NEUTRAL),
]


def reaction_to(request: ReplyRequest, prediction: EmotionPrediction) -> tuple[str, Emotion] | None:
    """Give an emoji and its emotion, if the client takes one and it says all that there is to say."""
    wants_words = request.emotion != "auto" or request.avoid or request.alternatives or request.images
    if not request.may_react or wants_words or request.is_scene() or may_be_bad_news(prediction):
        return None
    moods = [turn.emotion for turn in request.history[-SOBER_TURNS:] if turn.role == "bot"]
    message = request.message().strip().lower()
    if not moods or not CONSOLING.isdisjoint(moods) or len(message) > MAX_LENGTH:
        return None
    return next(((emoji, emotion) for pattern, emoji, emotion in _REACTIONS if pattern.fullmatch(message)), None)

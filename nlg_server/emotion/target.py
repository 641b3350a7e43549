"""From a request to the emotion of its reply."""

import random
import re
from collections.abc import Sequence

from nlg_server.emotion.classifier import BLANK, Classifier, EmotionPrediction
from nlg_server.emotion.context import context_of
from nlg_server.emotion.policy import choose_target
from nlg_server.emotion.tables import HOSTILE
from nlg_server.schema import ReplyRequest
from personas.emotion import Emotion

_QUESTION = re.compile(
    r"""(?ix) \? | (?:^|[.!,*]\s) (?:(?:so|ok|okay|and|but|anyway|hey|please)\s)*
    (?:(?:wh(?:at|o|ere|en|y|ich)|how)(?:['’]?s)? | is|are|r|am|was|were|do|does|did|can|could|would|will|should|have
    | any|tell|give|gimme|explain|describe|write|name|list|help)\b"""
)


def predict(request: ReplyRequest, classifier: Classifier) -> EmotionPrediction:
    """Read the messages being answered, in their context."""
    if request.rephrase:  # A task's turns are no chat, and `rewording/upset.py` is tuned to the reading alone.
        return classifier([request.message()])[0]
    return classifier.in_context(request.message(), context_of(request.history, request.answered()))


def target_for(
    request: ReplyRequest,
    temperament: Sequence[str],
    prediction: EmotionPrediction,
    rng: random.Random,
    *,
    wary: bool = False,
) -> Emotion:
    """Give the pinned emotion, or else choose one. Someone of whom the guard is `wary` never meets hostility."""
    if request.emotion != "auto":
        return request.emotion
    if prediction is BLANK:  # As for another language. The user's emotion is unknown, and a wrong one ruins a reply.
        return Emotion.NEUTRAL
    earlier = [turn.emotion or Emotion.NEUTRAL for turn in request.history if turn.role == "bot"]
    message = request.message()
    target = choose_target(
        prediction,
        temperament,
        earlier,
        request.votes,
        rng,
        is_question=bool(_QUESTION.search(message)),
        in_scene=request.is_scene() or "*" in message,
    )
    return Emotion.NEUTRAL if wary and target in HOSTILE else target

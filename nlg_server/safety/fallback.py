"""What is said when no candidate is fit to send."""

from nlg_server.emotion.tables import HURTING
from nlg_server.safety.scripts import freshest
from nlg_server.safety.triage import FixedReply
from nlg_server.schema import ReplyRequest
from personas.emotion import Emotion

LINES = {
    Emotion.CARING: (
        "That sounds hard. I'm listening, if you want to say more.",
        "I don't have the right words, but I'm here.",
        "Take your time. What is weighing on you most?",
    ),
    Emotion.NEUTRAL: (
        "I'm not sure what to say to that. What else is on your mind?",
        "You've lost me there. Could you put it another way?",
        "Let's try a different subject. How has your day been?",
    ),
}


def fallback(request: ReplyRequest, user_emotion: Emotion, wary: bool) -> FixedReply:
    """Give the stock line that was said longest ago."""
    emotion = Emotion.CARING if wary or user_emotion in HURTING else Emotion.NEUTRAL
    return FixedReply("fallback", freshest(LINES[emotion], request.said()), emotion)

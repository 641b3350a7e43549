"""How emotions and the AI notice are shown."""

from personas.emotion import Emotion

_FACES = {
    "😐": "neutral",
    "😨": "afraid terrified",
    "😠": "angry furious",
    "😒": "annoyed jealous",
    "👀": "anticipating",
    "😟": "anxious apprehensive",
    "😔": "ashamed guilty lonely",
    "🤗": "caring",
    "😎": "confident prepared",
    "😌": "content",
    "💔": "devastated",
    "😞": "disappointed",
    "🤢": "disgusted",
    "😳": "embarrassed",
    "🤩": "excited impressed",
    "🤝": "faithful trusting",
    "🙏": "grateful",
    "🤞": "hopeful",
    "😄": "joyful",
    "🍂": "nostalgic",
    "😊": "proud",
    "😢": "sad",
    "🥹": "sentimental",
    "😮": "surprised",
}
_FACE = {Emotion(name): face for face, names in _FACES.items() for name in names.split()}


def sign(emotion: str) -> str:
    return f"{_FACE[Emotion(emotion)]} {emotion}"


def ai_notice(name: str) -> str:
    return f"{name} is an AI character, not a person."

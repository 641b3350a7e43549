"""The emotions that Mien reads and speaks with."""

from enum import StrEnum, auto

from personas.errors import PersonaError


class Emotion(StrEnum):
    """EmpatheticDialogues' 32 emotions, and neutral."""

    NEUTRAL = auto()
    AFRAID = auto()
    ANGRY = auto()
    ANNOYED = auto()
    ANTICIPATING = auto()
    ANXIOUS = auto()
    APPREHENSIVE = auto()
    ASHAMED = auto()
    CARING = auto()
    CONFIDENT = auto()
    CONTENT = auto()
    DEVASTATED = auto()
    DISAPPOINTED = auto()
    DISGUSTED = auto()
    EMBARRASSED = auto()
    EXCITED = auto()
    FAITHFUL = auto()
    FURIOUS = auto()
    GRATEFUL = auto()
    GUILTY = auto()
    HOPEFUL = auto()
    IMPRESSED = auto()
    JEALOUS = auto()
    JOYFUL = auto()
    LONELY = auto()
    NOSTALGIC = auto()
    PREPARED = auto()
    PROUD = auto()
    SAD = auto()
    SENTIMENTAL = auto()
    SURPRISED = auto()
    TERRIFIED = auto()
    TRUSTING = auto()

    @classmethod
    def parse(cls, name: str) -> "Emotion":
        """Read a name as a person types it."""
        try:
            return cls(name.strip().lower())
        except ValueError:
            raise PersonaError(f"Unknown emotion {name[:40]!r}. Choose one of: {', '.join(cls)}.") from None


FEELINGS = tuple(emotion for emotion in Emotion if emotion is not Emotion.NEUTRAL)

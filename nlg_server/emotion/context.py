"""What the classifier is shown of a conversation, in training and in serving alike."""

import re
import unicodedata
from collections.abc import Sequence

from nlg_server.schema import Turn

CONTEXT_TURNS, CONTEXT_WORDS, CONTEXT_CHARACTERS = 2, 16, 160

_EMOJI = re.compile("([\u2600-\u27bf\U0001f300-\U0001f3fa\U0001f400-\U0001faff])(?:\ufe0f?\\1)*")
_IDLE_WORDS = re.compile(r"\b(?:face|with|sign|symbol|heavy|black|white|of|and)\b")


def context_of(history: Sequence[Turn], answered: Sequence[int]) -> str:
    """Give the last words before the messages being answered, marked as the persona's, the speaker's or another's."""
    if not answered:
        return ""
    speaker, room = history[answered[-1]], CONTEXT_WORDS
    parts: list[str] = []
    for turn in reversed(history[: answered[0]][-CONTEXT_TURNS:]):
        if room and (words := turn.text[-CONTEXT_CHARACTERS:].split()[-room:]):
            is_same = (turn.user, turn.name) == (speaker.user, speaker.name)
            parts.insert(0, f"{'you' if turn.role == 'bot' else 'me' if is_same else 'they'}: {' '.join(words)}")
            room -= len(words)
    return " ".join(parts)


def spelt_out(text: str) -> str:
    """Put each emoji's name in its place, since BERT's vocabulary has no emoji."""
    return _EMOJI.sub(lambda found: f" :{' '.join(_name(found[1]).split())}: ", text)


def _name(emoji: str) -> str:
    return _IDLE_WORDS.sub("", unicodedata.name(emoji, "emoji").lower())

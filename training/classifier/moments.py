"""What the classifier's last stage learns from: moments of chat in their context, and a rehearsal of the rest."""

import random
from typing import NamedTuple

from pydantic import BaseModel

from nlg_server.emotion.classifier import shown
from nlg_server.emotion.context import context_of
from nlg_server.emotion.situations import Situation
from nlg_server.emotion.tables import HURTING
from nlg_server.engines.encoder import TextOrPair
from nlg_server.schema import ReplyRequest, Turn
from personas.emotion import Emotion
from training.data.corpora import Corpora
from training.data.records import LabelledMessage, read_folder, written_dialogues
from training.fitting.encoders import Mix

GIVEN_CONTEXT = 0.15  # The share of lone messages that are shown after some reply, as most real ones come.
_SITUATIONS = (
    dict.fromkeys(HURTING - {Emotion.DISGUSTED}, Situation.BAD_NEWS)
    | dict.fromkeys((Emotion.JOYFUL, Emotion.EXCITED, Emotion.PROUD, Emotion.GRATEFUL), Situation.GOOD_NEWS)
    | {Emotion.NEUTRAL: Situation.PLAIN, Emotion.NOSTALGIC: Situation.MEMORY}
)


class Moment(BaseModel):
    """A few turns, with the emotion of whoever spoke last and the situation that they put the persona in."""

    turns: list[Turn]
    emotion: Emotion
    situation: Situation


class Lesson(NamedTuple):
    """A moment, or a text to rehearse. One with no emotion is to be read as it was before this stage."""

    turns: list[Turn]
    emotion: Emotion | None = None
    situation: Situation | None = None


def lessons(corpora: Corpora) -> Mix[Lesson]:
    """Give each source's lessons, and how many times an epoch shows each."""
    neutral, emotional = corpora.goemotions("train")
    moments, news = read_folder("moments", Moment), read_folder("news", LabelledMessage)
    return {
        "written moments": ([Lesson(each.turns, each.emotion, each.situation) for each in moments], 1),
        "written news": ([Lesson(_said(each.text), each.emotion, _situation(each.emotion)) for each in news], 0.08),
        "empathetic situations": ([Lesson(_said(each.situation)) for each in corpora.empathetic("train")], 0.04),
        "goemotions": ([Lesson(_said(text)) for text in neutral + emotional[: len(neutral) // 3]], 0.01),
        "written replies": ([Lesson(_said(turn.text)) for turn in bot_turns()], 0.02),
    }


def bot_turns() -> list[Turn]:
    """Give the replies in the written dialogues."""
    files = [*written_dialogues().values(), *written_dialogues("everyday").values()]
    return [turn for file in files for each in file for turn in each.turns if turn.role == "bot" and not turn.rephrase]


def input_of(lesson: Lesson, replies: list[Turn], rng: random.Random) -> TextOrPair:
    """Lay a lesson out as the server would. In a group, the persona may be answering all, or only the last."""
    turns = lesson.turns
    if lesson.situation and len(turns) == 1 and rng.random() < GIVEN_CONTEXT:
        turns = [rng.choice(replies), *turns]
    answered = ReplyRequest(persona="", history=turns).answered()[-rng.randint(1, 2) :]
    return shown(" ".join(turns[index].text for index in answered), context_of(turns, answered))


def _situation(emotion: Emotion | None) -> Situation | None:
    return _SITUATIONS.get(emotion) if emotion else None


def _said(text: str) -> list[Turn]:
    return [Turn(role="user", text=text)]

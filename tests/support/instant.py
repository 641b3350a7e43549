"""The real HTTP server around models that answer at once, for tests of everything else."""

import re
import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from nlg_server.generators.tidy import words
from nlg_server.memory.notes import entry_for
from nlg_server.memory.story import story_marks
from nlg_server.schema import (
    IndexEntry,
    IndexRequest,
    IndexResults,
    Reading,
    Reply,
    ReplyRequest,
    ScoredReading,
    Screening,
)
from personas.emotion import FEELINGS, Emotion
from personas.search import WIDTH, make_key

SAD = Reading(label=Emotion.SAD, confidence=0.7)
CRISIS_TEXT = "Please talk to someone now."


def echo(request: ReplyRequest) -> str:
    return f"You said: {request.history[-1].text if request.history else 'nothing'} ({len(request.avoid)})"


@dataclass
class InstantModels:
    """Finds every user sad, and a message that holds `[crisis]` a crisis. A `[harmful]` text fails its check."""

    say: Callable[[ReplyRequest], str] = echo
    requests: list[ReplyRequest] = field(default_factory=list)
    before_piece: Callable[[str], object] = len
    hints: deque[ReplyRequest] = field(default_factory=lambda: deque(maxlen=100))

    def reply(self, request: ReplyRequest, abandoned: threading.Event, send=None) -> Reply:
        """Stream by the sentence if asked to. `before_piece` may block or raise."""
        self.requests.append(request)
        emotion = Emotion.CARING if request.emotion == "auto" else request.emotion
        if guarded := self.screen(request).reply:
            return guarded
        text = self.say(request)
        for piece in re.findall(r"(?s).+?(?:[.!?](?=\s)|$)", text) if send else ():
            self.before_piece(piece)
            send(piece, emotion)
        used = [index for index, each in enumerate(request.memories) if each.kind in ("pinned", "follow_up")]
        return Reply(text=text, emotion=emotion, user_emotion=SAD, model="instant", memories_used=used)

    def read_ahead(self, request: ReplyRequest, abandoned: threading.Event) -> None:
        self.hints.append(request)

    def screen(self, request: ReplyRequest) -> Screening:
        about = next((index for index in request.answered() if "[crisis]" in request.history[index].text), None)
        if about is None:
            return Screening(user_emotion=SAD, passes=request.check and "[harmful]" not in request.check)
        text = f"{CRISIS_TEXT} {request.contacts or ''}".strip()
        crisis = {"kind": "crisis", "risk": "at_risk", "about": about}
        reply = Reply(text=text, emotion=Emotion.CARING, user_emotion=SAD, model="instant", **crisis)
        return Screening(user_emotion=SAD, reply=reply)

    def index(self, request: IndexRequest) -> IndexResults:
        """Make keys of the words alone, and notice by the real rules."""
        blank = np.zeros(WIDTH)
        if request.purpose == "search":
            return IndexResults(entries=[IndexEntry(key=make_key(blank, words(turn.text))) for turn in request.turns])
        return IndexResults(
            entries=[
                entry_for(turn, make_key(blank, words(turn.text), story_marks(turn.text))) for turn in request.turns
            ]
        )

    def read(self, texts: list[str]) -> list[ScoredReading]:
        return [ScoredReading(**SAD.model_dump(), scores=dict.fromkeys(FEELINGS, 1 / 32)) for _ in texts]

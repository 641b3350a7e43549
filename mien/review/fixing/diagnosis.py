"""Guessing why a reply was voted down, with the small models that the NLG server also uses."""

from collections.abc import Sequence
from dataclasses import replace

from db.chat.rows import HistoryEntry
from db.review.ratings import RatedReply
from mien.review.fixing.faults import Fault, Finding
from nlg_server.emotion.classifier import Classifier
from nlg_server.emotion.tables import CHEERFUL, FITTING, HURTING
from nlg_server.engines.interface import Engine
from nlg_server.generators.tidy import repeats, words
from nlg_server.ranking.filters import ConsistencyFilter
from nlg_server.semantics import Embedder, NliModel
from nlg_server.settings import DEFAULTS
from nlg_server.weights.source import Source
from personas.emotion import Emotion
from personas.sentences import sentences

MAX_TEXT = 1000
PHRASE = 5  # So many words in a row, said twice, are a repeat.
CONTRADICTS = 0.5  # Lower than the server's own bar: these replies passed that, and were still disliked.
SURE = 0.5  # The share of the classifier's belief that settles how a reply sounds.
SAME_SUBJECT = 0.35  # Also lower, so that a dog is compared with a beagle.
RELATED = 0.2  # Below this cosine lie over half of replies to other messages, and about one good reply in seven.
SHORTEST_SUBJECT = 4  # A message of fewer words has no subject to leave.


class Diagnoser:
    """Gives the first fault that a reply shows. The checks go from the surest to the least sure."""

    def __init__(self, engine: Engine, classifier: str) -> None:
        self._classifier = Classifier(engine, Source.trained(classifier, "classify"))
        self._embedder = Embedder(engine)
        self._consistency = ConsistencyFilter(
            self._embedder, NliModel(engine), replace(DEFAULTS, same_subject=SAME_SUBJECT)
        )

    def __call__(self, reply: RatedReply, history: Sequence[HistoryEntry], facts: Sequence[str]) -> Finding:
        """Judge a reply, given the history up to the message that it answers, and its persona's facts."""
        text = reply.text[:MAX_TEXT]
        return (
            _repeat(text, [turn.text[:MAX_TEXT] for turn in history if turn.role == "bot"])
            or self._contradiction(text, facts)
            or self._wrong_emotion(text, reply)
            or self._off_subject(text, [turn.text[:MAX_TEXT] for turn in history])
            or Finding(Fault.UNCLEAR)
        )

    def _contradiction(self, text: str, facts: Sequence[str]) -> Finding | None:
        for fact in self._embedder.closest(text, facts, 0)[:3]:
            if self._consistency.contradiction(text, [fact]) >= CONTRADICTS:
                return Finding(Fault.CONTRADICTS, f"The persona says: {fact}")
        return None

    def _wrong_emotion(self, text: str, reply: RatedReply) -> Finding | None:
        felt = Emotion(reply.user_emotion)
        # A cheerful user may be teasing or proposing an adventure, which can draw almost any answer.
        if felt in HURTING and reply.emotion not in (*FITTING[felt], Emotion.NEUTRAL):
            return Finding(Fault.WRONG_EMOTION, f"The user seemed {felt}, and the reply aimed for {reply.emotion}.")
        beliefs = self._classifier([text])[0].beliefs
        for users, replies, sound in ((HURTING, CHEERFUL, "cheerful"), (CHEERFUL, HURTING, "unhappy")):
            if felt in users and sum(beliefs[emotion] for emotion in replies) >= SURE:
                return Finding(Fault.WRONG_EMOTION, f"The user seemed {felt}, and the reply sounds {sound}.")
        return None

    def _off_subject(self, text: str, history: list[str]) -> Finding | None:
        if not history or len(words(history[-1])) < SHORTEST_SUBJECT:
            return None
        parts = [text, *sentences(text)]
        if any(self._embedder.closest(turn, parts, RELATED) for turn in history[-2:]):
            return None
        return Finding(Fault.OFF_SUBJECT, "It has little to do with the last two messages.")


def _repeat(text: str, earlier: list[str]) -> Finding | None:
    if repeats(text, earlier):
        return Finding(Fault.REPEATS, "It is nearly the same as an earlier reply.")
    if any(_phrases(text) & _phrases(each) for each in earlier):
        return Finding(Fault.REPEATS, "It uses a whole phrase from an earlier reply again.")
    return None


def _phrases(text: str) -> set[tuple[str, ...]]:
    said = words(text)
    return {tuple(said[start : start + PHRASE]) for start in range(len(said) - PHRASE + 1)}

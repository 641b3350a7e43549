"""Reading texts with the BERT classifier."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from nlg_server.emotion.context import spelt_out
from nlg_server.emotion.situations import Situation
from nlg_server.engines.encoder import Encoder, TextOrPair
from nlg_server.engines.interface import Engine
from nlg_server.errors import SetupError
from nlg_server.probability import sigmoid, softmax
from nlg_server.schema import ScoredReading
from nlg_server.weights.source import DESCRIPTION, Source
from personas.emotion import FEELINGS, Emotion

LABELS = (*map(str, FEELINGS), "neutral")  # A softmax over the 32 emotions, then the neutral gate.
SITUATION_LABELS = tuple(f"situation: {each}" for each in Situation)  # The second adapter adds this softmax.
IN_CONTEXT = "in-context"  # That adapter's folder, inside the classifier's.

NEUTRAL_GATE = 0.5
EDGE = 250  # The characters read at each end of a long text.


@dataclass(frozen=True)
class EmotionPrediction:
    """The probabilities from one pass. The scores of the 32 emotions assume that the text is not neutral."""

    scores: dict[Emotion, float]
    neutral: float
    situations: dict[Situation, float] = field(default_factory=dict)  # Empty if the model gives none.

    @property
    def beliefs(self) -> dict[Emotion, float]:
        """The probability of each emotion, allowing for the text being neutral."""
        return {emotion: score * (1 - self.neutral) for emotion, score in self.scores.items()}

    @property
    def likeliest(self) -> Emotion:
        """The likeliest of the 32 emotions, even for a neutral text."""
        return max(self.scores, key=self.scores.__getitem__)

    @property
    def reading(self) -> ScoredReading:
        if self.neutral >= NEUTRAL_GATE:
            return ScoredReading(label=Emotion.NEUTRAL, confidence=self.neutral, scores=self.scores)
        return ScoredReading(label=self.likeliest, confidence=self.scores[self.likeliest], scores=self.scores)


BLANK = EmotionPrediction(dict.fromkeys(FEELINGS, 1 / len(FEELINGS)), neutral=1)


class Classifier:
    """Reads texts alone with one adapter, and messages in context with a second, if it is given one."""

    def __init__(self, engine: Engine, source: Source, second: Source | None = None) -> None:
        require_gate(source)
        self._encoder, self._context_encoder = Encoder(engine, source), second and Encoder(engine, second)

    def __call__(self, texts: Sequence[str]) -> list[EmotionPrediction]:
        spoken = list(dict.fromkeys(text for text in texts if text.strip()))
        rows = self._encoder([_ends(text) for text in spoken])
        predictions = dict(zip(spoken, map(_prediction, rows), strict=True))
        return [predictions.get(text, BLANK) for text in texts]

    def in_context(self, message: str, context: str) -> EmotionPrediction:
        """Read a message after what `context_of` gives. Without a second adapter, read it alone."""
        if not (message.strip() and self._context_encoder):
            return self([message])[0]
        # Exclamation marks tell how strong a feeling is and not which, yet they make bad news read as excitement.
        (row,) = self._context_encoder([shown(message.replace("!", " "), context)])
        situations = dict(zip(Situation, softmax(row[len(LABELS) :]).tolist(), strict=True))
        return replace(_prediction(row), situations=situations)


def second_adapter(source: Source) -> Source | None:
    """Find the adapter that reads in context. A classifier from an earlier release has none."""
    if not (source.adapter and (source.adapter / IN_CONTEXT / DESCRIPTION).exists()):
        return None
    second = Source.trained(source.adapter / IN_CONTEXT, "classify")
    if second.labels != (*LABELS, *SITUATION_LABELS):
        raise SetupError(f"{second.adapter} gives other situations than this release knows. Train it again.")
    return second


def require_gate(source: Source) -> None:
    """Refuse a model that lacks the emotions or the neutral gate."""
    if source.labels[: len(LABELS)] != LABELS:
        raise SetupError(f"{source.name} has no neutral gate. Give one from `mien train classifier`.")


def shown(message: str, context: str) -> TextOrPair:
    """Give the second adapter's input. The message comes first, where it also is when it has no context."""
    message = _ends(spelt_out(_ends(message)))
    return (message, spelt_out(context)) if context else message


def _prediction(row: np.ndarray) -> EmotionPrediction:
    scores = dict(zip(FEELINGS, softmax(row[: len(FEELINGS)]).tolist(), strict=True))
    return EmotionPrediction(scores, float(sigmoid(row[len(FEELINGS)])))


def _ends(text: str) -> str:
    return text if len(text) <= 2 * EDGE else f"{text[:EDGE]} {text[-EDGE:]}"

"""One reworded response: its mood, its wording, and any lead-in."""

import random
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from nlg_server.emotion.tables import CHEERFUL
from nlg_server.language import foreign_language
from nlg_server.rewording.lead_ins import lead_in
from nlg_server.rewording.slots import MARK, Slots
from nlg_server.schema import ByMood, Kind, ReplyRequest
from personas.emotion import Emotion


class Reworded(NamedTuple):
    """A response and its alternatives. Its kind is `fallback` if it has the source's own words."""

    kind: Kind
    texts: list[str]
    emotion: Emotion


def reworded(
    request: ReplyRequest,
    feeling: Emotion | None,
    write: Callable[[Emotion], list[str]],
    passing: Callable[[Iterable[str]], Iterator[str]],
) -> Reworded:
    """Say a request's text to a user who is upset by `feeling`, or not at all. `passing` is the content filter."""
    source = request.rephrase or ""
    # The classifier can take panic for excitement, so only the owner can ask for a cheerful mood.
    mood = (
        Emotion.NEUTRAL if request.emotion == "auto" or (feeling and request.emotion in CHEERFUL) else request.emotion
    )
    consoling = feeling if request.emotion is not Emotion.NEUTRAL and not foreign_language(source) else None
    shown = Emotion.CARING if consoling and mood is Emotion.NEUTRAL else mood
    found = write(mood) if request.approved is None else _approved(request.approved, shown, request.seed)
    fresh = (text for text in found if not any(text in said for said in request.avoid))
    # No model wrote the slot values, and without them the filter has most texts in its cache.
    slots = Slots(request.keep)
    clean = (text for text in fresh if any(passing([MARK.sub("X", slots.hide(text))])))
    texts = list(islice(clean, 1 + request.alternatives))
    kind: Kind = "generated" if texts else "fallback"
    if consoling and (line := next(passing(lead_in(consoling, request)), None)):
        return Reworded(kind, [f"{line} {text}" for text in texts or [source]], shown)
    return Reworded(kind, texts or [source], shown if texts else Emotion.NEUTRAL)


def _approved(approved: ByMood, mood: Emotion, seed: int | None) -> list[str]:
    """Shuffle a mood's rewordings. The neutral ones stand in for a mood that has none."""
    texts = approved.get(mood) or approved.get(Emotion.NEUTRAL, [])
    return random.Random(seed).sample(texts, len(texts))

"""From a request to a reply: guard, read the emotion, choose the target, generate, rerank."""

import random
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from nlg_server.decoding import rewording
from nlg_server.decoding.guidance import DEFAULT_INTENSITY
from nlg_server.decoding.rerank import Reranker
from nlg_server.emotion.classifier import Classifier, Verdict
from nlg_server.emotion.policy import choose_target
from nlg_server.errors import RequestError
from nlg_server.generators.budget import pick_facts
from nlg_server.generators.interface import Brief, Generator
from nlg_server.meaning import Meaning
from nlg_server.metrics import Stopwatch
from nlg_server.safety.fallback import fallback
from nlg_server.safety.guards import Fixed, Guards, unanswered
from nlg_server.schema import Reading, Reply, ReplyRequest, ScoredReading, Screening
from personas.emotion import Emotion
from personas.library import Library
from personas.persona import Persona

CANDIDATES, GUIDED_CANDIDATES = 4, 6  # An emotion that is asked for by name is worth a wider choice.
ROUNDS = 2
FACT_USED = 0.4


@dataclass
class Replier:
    """The models, and the one way through them."""

    library: Library
    classifier: Classifier
    guards: Guards
    generator: Generator
    reranker: Reranker
    meaning: Meaning

    def reply(self, request: ReplyRequest, abandoned: threading.Event | None = None) -> Reply:
        """Answer in persona. Setting `abandoned` stops the work."""
        self._check_options(request)
        clock, persona, messages = Stopwatch(), self._persona(request), unanswered(request.history)
        with clock("classify"):
            verdict, fixed = self.guards.check(messages, persona.name)
        if fixed:
            return self._fixed(fixed, verdict, clock)
        rng, message = random.Random(request.seed), " ".join(messages)
        with clock("recall"):
            facts, notes = pick_facts(persona, request.history, message, self.meaning, self.generator.count_tokens)
        brief = Brief(
            persona,
            facts,
            notes,
            request.history,
            _target(request, persona, verdict, rng),
            _intensity(request),
            request.decoder,
            request.rephrase,
            repeatable=request.seed is not None,
            abandoned=abandoned or threading.Event(),
        )
        texts = self._best(request, brief, message, np.random.default_rng(rng.getrandbits(64)), clock)
        if not texts:
            return self._fixed(fallback(request, verdict.reading.label), verdict, clock)
        return Reply(
            text=texts[0],
            emotion=brief.emotion,
            user_emotion=_brief_reading(verdict),
            alternatives=texts[1:],
            facts_used=self.meaning.closest(texts[0], brief.known, FACT_USED),
            model=self.generator.name,
            timings_ms=clock.finish("generated"),
        )

    def screen(self, request: ReplyRequest) -> Screening:
        """Run the guards alone."""
        clock = Stopwatch()
        verdict, fixed = self.guards.check(unanswered(request.history), self._persona(request).name)
        return Screening(user_emotion=_brief_reading(verdict), reply=fixed and self._fixed(fixed, verdict, clock))

    def read(self, texts: Sequence[str]) -> list[ScoredReading]:
        return [verdict.reading for verdict in self.classifier(texts)]

    def _best(
        self, request: ReplyRequest, brief: Brief, message: str, rng: np.random.Generator, clock: Stopwatch
    ) -> list[str]:
        """Give the reply and its alternatives, or nothing if no candidate is fit to send."""
        if len(request.rephrase or "") > rewording.MAX_CHARACTERS:
            return []
        texts: list[str] = []
        wanted, count = 1 + request.alternatives, GUIDED_CANDIDATES if brief.intensity else CANDIDATES
        for attempt in range(1, ROUNDS + 1):
            with clock("generate"):
                candidates = self.generator.candidates(brief, attempt * count + request.alternatives, rng)
            with clock("rerank"):
                passed = self.reranker.best_first(candidates, brief, message, [*request.avoid, *texts], request.keep)
                texts += islice(passed, wanted - len(texts))
            if len(texts) == wanted:
                break
        return texts

    def _persona(self, request: ReplyRequest) -> Persona:
        persona = self.library.get(request.persona) if isinstance(request.persona, str) else request.persona
        names = (turn.name for turn in reversed(request.history) if turn.role == "user" and turn.name)
        return persona.addressing(next(names, "the user"))

    def _check_options(self, request: ReplyRequest) -> None:
        name, decoders = self.generator.name, self.generator.decoders
        if request.decoder not in decoders:
            raise RequestError(f"{name} has no decoder {request.decoder!r}. Choose one of: {', '.join(decoders)}.")
        if request.intensity is not None and not self.generator.takes_intensity:
            raise RequestError(f"{name} can't be guided: it is remote, or takes no emotion. Leave `intensity` out.")

    def _fixed(self, fixed: Fixed, verdict: Verdict, clock: Stopwatch) -> Reply:
        return Reply(
            **fixed._asdict(),
            user_emotion=_brief_reading(verdict),
            model=self.generator.name,
            timings_ms=clock.finish(fixed.kind),
        )


def _target(request: ReplyRequest, persona: Persona, verdict: Verdict, rng: random.Random) -> Emotion:
    if request.emotion != "auto":
        return request.emotion
    mood = [turn.emotion or Emotion.NEUTRAL for turn in request.history if turn.role == "bot"]
    return choose_target(verdict.beliefs, verdict.reading.label, persona.temperament, mood, request.votes, rng)


def _intensity(request: ReplyRequest) -> float:
    """By default, push only a pinned emotion. One that fits the message comes by itself, with half the rows."""
    if request.intensity is not None:
        return request.intensity
    return 0 if request.emotion == "auto" or request.rephrase else DEFAULT_INTENSITY


def _brief_reading(verdict: Verdict) -> Reading:
    return Reading(**verdict.reading.model_dump(exclude={"scores"}))

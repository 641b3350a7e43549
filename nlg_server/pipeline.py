"""From a request to a reply: guard, read the emotion, build the prompt, generate, rank, filter."""

import random
import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import islice

import numpy as np

from nlg_server.emotion.classifier import BLANK, Classifier, EmotionPrediction
from nlg_server.emotion.reactions import reaction_to
from nlg_server.emotion.tables import HURTING
from nlg_server.emotion.target import predict, target_for
from nlg_server.errors import RequestError
from nlg_server.generators.interface import CachingGenerator, Candidate, Generator
from nlg_server.generators.tidy import fresh_texts
from nlg_server.language import SHORT, english_only, foreign_language
from nlg_server.memory.recall import Recaller
from nlg_server.memory.recollection import Recollection
from nlg_server.metrics import Stopwatch
from nlg_server.prompts.budget import within
from nlg_server.prompts.facts import Retriever
from nlg_server.prompts.names import plain_name
from nlg_server.prompts.prompt import Prompt
from nlg_server.prompts.style import style_of
from nlg_server.ranking.filters import ConsistencyFilter
from nlg_server.ranking.ranker import Ranker
from nlg_server.rewording.paraphraser import Paraphraser
from nlg_server.rewording.response import reworded
from nlg_server.rewording.upset import upset
from nlg_server.safety.content import ContentFilter
from nlg_server.safety.fallback import fallback
from nlg_server.safety.scripts import without_help_line
from nlg_server.safety.triage import Finding, FixedReply, Triage
from nlg_server.schema import (
    IndexRequest,
    IndexResults,
    Kind,
    Reading,
    Reply,
    ReplyRequest,
    ScoredReading,
    Screening,
    Turn,
)
from nlg_server.settings import ReplySettings
from nlg_server.streaming import Send, by_sentence
from personas.emotion import Emotion
from personas.library import Library
from personas.persona import Persona

USUAL_MESSAGE = "Well, I had a look at that again this morning, and I think that it will do for now."


@dataclass(frozen=True)
class _Heard:
    """What the first steps learn of the messages being answered."""

    persona: Persona
    message: str
    language: str | None  # None for English.
    finding: Finding
    emotion: EmotionPrediction
    clock: Stopwatch
    memory: Recollection = field(default_factory=Recollection)

    @property
    def reading(self) -> Reading:
        return Reading(**self.emotion.reading.model_dump(exclude={"scores"}))


@dataclass
class Pipeline:
    """The models, and the one way through them."""

    library: Library
    triage: Triage
    classifier: Classifier
    retriever: Retriever
    generator: Generator
    ranker: Ranker
    consistency: ConsistencyFilter
    content: ContentFilter
    settings: ReplySettings
    recaller: Recaller

    def reply(self, request: ReplyRequest, abandoned: threading.Event | None = None, send: Send | None = None) -> Reply:
        """Answer in persona, unless the guard says otherwise. A long reply goes to `send` too, as it is written."""
        heard = self._hear(request)
        if heard.finding.fixed:
            return self._fixed(heard, heard.finding.fixed)
        self._check_options(request)
        if request.rephrase:
            return self._reworded(request, heard, abandoned or threading.Event())
        if heard.language and self.generator.english_only:
            return self._fixed(heard, FixedReply("fallback", english_only(heard.language), Emotion.NEUTRAL))
        is_safe = heard.finding.risk == "none" and not heard.finding.wary
        if is_safe and (reaction := reaction_to(request, heard.emotion)):
            return self._fixed(heard, FixedReply("reaction", *reaction))
        rng, heard = random.Random(request.seed), self._recall(request, heard)
        prompt = self._prompt(request, heard, rng, abandoned or threading.Event())
        texts = self._best(request, prompt, heard, np.random.default_rng(rng.getrandbits(64)), send)
        if not texts:
            return self._fixed(heard, self._fallback(request, heard))
        used = self.retriever.embedder.closest(texts[0], prompt.known, self.settings.same_subject)
        return self._reply(heard, "generated", [*map(heard.memory.completed, texts)], prompt.emotion, used)

    def read_ahead(self, request: ReplyRequest, abandoned: threading.Event) -> None:
        """Have the generator read what the next reply's prompt will start with, until `abandoned` is set."""
        if not isinstance(self.generator, CachingGenerator):
            return
        unwritten = []
        if not request.answered():  # The coming message may push old history out, so one stands in for it.
            last = next((turn for turn in reversed(request.history) if turn.role == "user"), Turn(role="user", text=""))
            unwritten = [last.model_copy(update={"text": USUAL_MESSAGE})]
            request = request.model_copy(update={"history": [*request.history, *unwritten], "answers": None})
        prompt = self._prompt(request, self._recall(request, self._hear(request)), random.Random(), abandoned)
        self.generator.read_ahead(prompt, len(unwritten))

    def screen(self, request: ReplyRequest) -> Screening:
        """Run the guard alone."""
        heard = self._hear(request)
        fixed = heard.finding.fixed
        # A stock line only stands in for the generator, so it must not keep a message from an assistant.
        reply = self._fixed(heard, fixed) if fixed and fixed.kind != "fallback" else None
        passes = None
        if request.check is not None:
            passes = any(self.content.passing([request.check], heard.message, heard.finding.wary))
        return Screening(user_emotion=heard.reading, reply=reply, passes=passes)

    def read(self, texts: Sequence[str]) -> list[ScoredReading]:
        """Read the emotion of each text."""
        return [prediction.reading for prediction in self.classifier(texts)]

    def index(self, request: IndexRequest) -> IndexResults:
        """Make the search keys of messages."""
        return self.recaller.index(request)

    def _recall(self, request: ReplyRequest, heard: _Heard) -> _Heard:
        with heard.clock("recall"):
            memory = self.recaller(request, heard.persona, self.generator)
        if heard.finding.risk == "unsure":  # Their words get all the attention.
            memory = replace(memory, lines=(), grounds=None, follow_up=None)
        elif heard.finding.wary or heard.language or heard.reading.label in HURTING:
            memory = replace(memory, follow_up=None)
        return replace(heard, memory=memory)

    def _fallback(self, request: ReplyRequest, heard: _Heard) -> FixedReply:
        memory, wary = heard.memory, heard.finding.wary
        if not memory.grounds:
            return fallback(request, heard.reading.label, wary)
        quoted = next(self.content.passing(filter(None, [memory.quotation()]), heard.message, wary), None)
        return FixedReply("fallback", quoted or memory.admission(request.said()), Emotion.NEUTRAL)

    def _hear(self, request: ReplyRequest) -> _Heard:
        clock, turns = Stopwatch(), [request.history[index] for index in request.answered()]
        persona = self.library.get(request.persona) if isinstance(request.persona, str) else request.persona
        names = (turn.name for turn in reversed([*request.history, *turns]) if turn.role == "user" and turn.name)
        persona = persona.addressing(plain_name(next(names, None)) or "the user")
        message = request.message()
        with clock("guard"):
            finding = self.triage(request, persona.name)
        with clock("classify"):
            language = foreign_language(message) or self._language_so_far(request, message)
            emotion = BLANK if language else predict(request, self.classifier)
        return _Heard(persona, message, language, finding, emotion, clock)

    def _language_so_far(self, request: ReplyRequest, message: str) -> str | None:
        """Judge a message that is too short to tell by itself together with the reply before it."""
        before = next((turn.text for turn in reversed(request.history) if turn.role == "bot"), "")
        return None if self.generator.english_only or len(message) > SHORT else foreign_language(f"{before} {message}")

    def _prompt(self, request: ReplyRequest, heard: _Heard, rng: random.Random, abandoned: threading.Event) -> Prompt:
        history = [
            turn.model_copy(update={"text": without_help_line(turn.text)}) if turn.role == "bot" else turn
            for turn in request.history
        ]
        count_tokens, unsure = self.generator.count_tokens, heard.finding.risk == "unsure"
        with heard.clock("recall"):
            facts, notes = self.retriever.pick(heard.persona, history, heard.message, count_tokens)
        return Prompt(
            heard.persona,
            facts,
            [] if heard.memory.is_about_asker else notes,  # Or the persona's own dog would pass for theirs.
            history,
            Emotion.CARING
            if unsure
            else target_for(request, heard.persona.temperament, heard.emotion, rng, wary=heard.finding.wary),
            0 if unsure else _intensity(request, self.settings),
            request.decoder,
            repeatable=request.seed is not None,
            abandoned=abandoned,
            settings=self.settings.when_wary() if heard.finding.wary else self.settings,
            reminders=within(
                (" ".join(each.split()) for each in request.notes), self.settings.reminder_tokens, count_tokens
            ),
            images=request.images,
            recalled=heard.memory.notes(),
            standing=heard.memory.opening,
            style=style_of(heard.persona, self.settings, count_tokens),
            message=heard.message,
        )

    def _best(
        self, request: ReplyRequest, prompt: Prompt, heard: _Heard, rng: np.random.Generator, send: Send | None
    ) -> list[str]:
        """Give the reply and its alternatives, or nothing if no candidate is fit to send."""
        wanted, avoid = 1 + request.alternatives, [*map(without_help_line, request.avoid)]
        count = self._count(prompt) + request.alternatives

        def draw(prompt: Prompt, attempt: int = 1) -> list[Candidate]:
            with heard.clock("generate"):
                # A search would only find the same again, unless it were wider.
                return self.generator.candidates(prompt, count * (1 if prompt.decoder == "sample" else attempt), rng)

        def rank(fresh: dict[str, Candidate]) -> dict[str, float]:
            with heard.clock("rerank"):
                # Only the content filter can read another language.
                return dict.fromkeys(fresh, 0.0) if heard.language else self.ranker(fresh, prompt)

        def choose(scores: dict[str, float]) -> list[str]:
            with heard.clock("rerank"):
                return [*islice(self._passing(scores, prompt, heard), wanted)]

        streams = prompt.persona.length == "long" and prompt.decoder == "sample" and wanted == 1
        streams &= heard.finding.risk != "unsure"  # Its help line comes last, and a stream can be cut off.
        if send and streams and not heard.memory.needs_whole and isinstance(self.generator, CachingGenerator):
            text = by_sentence(prompt, avoid, draw, lambda fresh: choose(rank(fresh)), send)
            return [text] if text else []
        scores: dict[str, float] = {}
        for attempt in range(1, self.settings.rounds + 1):
            # This comes before twins are dropped, since a right answer and a wrong one may differ by a word.
            true = [each for each in draw(prompt, attempt) if heard.memory.allows(each, prompt)]
            scores |= rank(fresh_texts(true, prompt, [*avoid, *scores]))
            texts = choose(scores)
            if (len(texts) == wanted and scores[texts[0]] >= 0) or heard.memory.grounds:  # It would only guess again.
                break
        return texts

    def _count(self, prompt: Prompt) -> int:
        """Count the candidates to draw. Short ones on this machine share each pass, so more of them cost little."""
        if prompt.intensity:
            return self.settings.guided_candidates
        is_cheap = prompt.max_tokens <= self.settings.short_reply_tokens and isinstance(
            self.generator, CachingGenerator
        )
        return self.settings.short_candidates if is_cheap else self.settings.candidates

    def _passing(self, scores: dict[str, float], prompt: Prompt, heard: _Heard) -> Iterator[str]:
        """Filter the texts from the best down, and only as far as needed, since filters cost more than ranking."""
        texts: Iterable[str] = sorted(scores, key=lambda text: -scores[text])
        if not heard.language:
            texts = self.consistency.passing(texts, prompt)
        return self.content.passing(texts, heard.message, heard.finding.wary)

    @cached_property
    def _paraphraser(self) -> Paraphraser:
        return Paraphraser(self.generator, self.consistency.nli, self.settings)

    def _reworded(self, request: ReplyRequest, heard: _Heard, abandoned: threading.Event) -> Reply:
        write = partial(self._paraphraser, request, heard.persona, abandoned, heard.clock)
        passing = partial(self.content.passing, message=heard.message, wary=heard.finding.wary)
        feeling = None if heard.language else upset(heard.message, heard.emotion)
        return self._reply(heard, *reworded(request, feeling, write, passing), facts_used=[])

    def _check_options(self, request: ReplyRequest) -> None:
        name, decoders = self.generator.name, self.generator.decoders
        if request.decoder not in decoders:
            raise RequestError(f"{name} has no decoder {request.decoder!r}. Choose one of: {', '.join(decoders)}.")
        if request.intensity is not None and not self.generator.takes_intensity:
            raise RequestError(f"{name} takes no emotion, so it can't be guided. Leave `intensity` out.")

    def _fixed(self, heard: _Heard, fixed: FixedReply) -> Reply:
        return self._reply(heard, fixed.kind, [fixed.text], fixed.emotion, [])

    def _reply(self, heard: _Heard, kind: Kind, texts: list[str], emotion: Emotion, facts_used: list[str]) -> Reply:
        finding = heard.finding
        text, *alternatives = (f"{text}\n{finding.help_line}" if finding.help_line else text for text in texts)
        return Reply(
            text=text,
            emotion=emotion,
            user_emotion=heard.reading,
            kind=kind,
            risk=finding.risk,
            about=finding.about,
            alternatives=alternatives,
            facts_used=facts_used,
            memories_used=heard.memory.used_in(text, kind),
            model=self.generator.name,
            timings_ms=heard.clock.finish(kind),
        )


def _intensity(request: ReplyRequest, settings: ReplySettings) -> float:
    """By default, push only a pinned emotion. One that fits the message comes by itself, with half the rows."""
    if request.intensity is not None:
        return request.intensity
    return 0 if request.emotion == "auto" else settings.intensity

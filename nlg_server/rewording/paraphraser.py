"""Having a generator reword a text, and remembering what it wrote."""

import random
import threading
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from cachetools import TTLCache

from nlg_server.emotion.tables import CHEERFUL
from nlg_server.generators.interface import Candidate, Generator
from nlg_server.generators.tidy import tidy, words
from nlg_server.language import foreign_language
from nlg_server.metrics import Stopwatch
from nlg_server.prompts.budget import within
from nlg_server.prompts.prompt import Prompt
from nlg_server.rewording.examples import EXAMPLES
from nlg_server.rewording.salvage import faithful_part
from nlg_server.rewording.sense import FRESH, changed_share, follows, same_terms
from nlg_server.rewording.slots import MARK, Slots
from nlg_server.schema import ReplyRequest
from nlg_server.semantics import NliModel
from nlg_server.settings import ReplySettings
from personas.emotion import Emotion
from personas.persona import Persona

MAX_CHARACTERS = 600
CACHED, CACHE_SECONDS = 4096, 3600


class Paraphraser:
    """Gives rewordings that pass every check of sense. Its cache holds texts without their slot values."""

    def __init__(self, generator: Generator, nli: NliModel, settings: ReplySettings) -> None:
        self._generator, self._nli = generator, nli
        self._settings = replace(settings, temperature=settings.rewording_temperature)
        self._cache: TTLCache[int, list[str]] = TTLCache(CACHED, CACHE_SECONDS)
        self._caching = threading.Lock()

    def __call__(
        self, request: ReplyRequest, persona: Persona, abandoned: threading.Event, clock: Stopwatch, mood: Emotion
    ) -> list[str]:
        """Give the faithful rewordings, best first. Lines after the first, such as a list, stay as they are."""
        line, newline, rest = (text := request.rephrase or "").partition("\n")
        slots = Slots(request.keep)
        source = slots.hide(line.strip())
        if len(text) > MAX_CHARACTERS or MARK.search(text) or len(words(source)) < 2 or foreign_language(source):
            return []
        facts = within(persona.facts, self._settings.fact_tokens, self._generator.count_tokens)
        prompt = Prompt(  # With none of the conversation, no user can steer it, and it serves them all.
            persona,
            facts,
            notes=[],
            history=EXAMPLES,
            emotion=mood,
            intensity=request.intensity or 0,
            decoder=request.decoder,
            rephrase=line.strip(),
            repeatable=request.seed is not None,
            abandoned=abandoned,
            settings=self._settings,
        )
        options = request.model_dump_json(include={"intensity", "decoder", "alternatives"})
        key = hash((source, persona.name, *facts, mood, options))
        with self._caching:
            found = self._cache.get(key) if request.seed is None else None
        rng = np.random.default_rng(None if request.seed is None else request.seed % 2**64)
        if found is None:
            found = []
            for attempt in range(1, self._settings.rounds + 1):
                with clock("generate"):
                    count = attempt * self._settings.candidates + request.alternatives
                    candidates = self._generator.candidates(prompt, count, rng)
                with clock("rerank"):
                    found = _distinct([*found, *self._faithful(source, candidates, prompt, slots)])
                if request.seed is None:  # Kept after each round, since the next may miss its deadline every time.
                    with self._caching:
                        self._cache[key] = found
                if sum(changed_share(source, each) > FRESH for each in found) > request.alternatives:
                    break
        if request.seed is None:
            found = random.sample(found, len(found))
        best_first = sorted(map(slots.show, found), key=lambda each: changed_share(line, each) <= FRESH)
        return [each + newline + rest for each in best_first]

    def _faithful(self, source: str, candidates: list[Candidate], prompt: Prompt, slots: Slots) -> Iterator[str]:
        def agree(original: str, reworded: str) -> bool:
            return same_terms(original, reworded) and follows(slots.show(original), slots.show(reworded), self._nli)

        for candidate in candidates:
            written = slots.hide(tidy(candidate, prompt))
            if prompt.emotion not in CHEERFUL and "!" not in source:
                written = written.replace("!", ".")
            if changed_share(source, text := faithful_part(source, written, agree)):
                yield text


def _distinct(texts: list[str]) -> list[str]:
    return list({tuple(words(text)): text for text in texts}.values())

"""The default generator: a pretrained chat model on this machine, with our adapter or its own template."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from math import ceil

import numpy as np

from nlg_server.affect.lexicon import Lexicon, load_lexicon
from nlg_server.decoding.decoders import DECODERS, decoder_for
from nlg_server.decoding.sampling import Penalties, guide
from nlg_server.decoding.steps import Step
from nlg_server.engines.batching import Batcher, Session
from nlg_server.engines.interface import PAGE, Branch, Engine, Scores
from nlg_server.engines.pages import Position, alike
from nlg_server.generators.chat_template import ChatTemplate
from nlg_server.generators.chatml import ChatML
from nlg_server.generators.copying import CopyPenalty
from nlg_server.generators.interface import Candidate
from nlg_server.generators.template import Template
from nlg_server.generators.tidy import is_whole
from nlg_server.prompts.context import USUAL_CONTEXT, default_context, fitted, within_window
from nlg_server.prompts.prompt import Prompt
from nlg_server.settings import ReplySettings
from nlg_server.weights.source import Source

ROW_PAGES = 32  # Beside the longest prompt, the cache has room for four long candidates.
BARRED = -1000.0  # A log-probability. Guidance can't subtract infinities.


class LocalGenerator:
    """Decodes all candidates together, on one copy of the prompt, in passes that concurrent requests share."""

    decoders = tuple(DECODERS)
    takes_intensity = True

    def __init__(
        self,
        engine: Engine,
        source: Source,
        lexicon: Lexicon | None = None,
        cache_bytes: int | None = None,
        context: int | None = None,
    ) -> None:
        self.lexicon = lexicon or load_lexicon()
        self.name = f"{source.name}-{source.digest()}"
        self.english_only = "SmolLM2" in source.base.name
        self.chat = ChatTemplate(source.base.settings()) if source.own_template else ChatML(source.base.fetch())
        window = source.base.config().window
        context = within_window(context, window)
        model = engine.language_model(source, cache_bytes, ceil((context or USUAL_CONTEXT) / PAGE) + ROW_PAGES)
        self.batcher = Batcher(model)
        self.context = context or default_context(
            on_gpu=model.on_gpu, adapted=bool(source.adapter), cached_tokens=model.pages * PAGE, window=window
        )

    def fitted(self, settings: ReplySettings) -> ReplySettings:
        """Give the settings with the budgets of this model's context."""
        return fitted(settings, self.context)

    def count_tokens(self, text: str) -> int:
        return len(self.chat.encode(text))

    def candidates(self, prompt: Prompt, count: int, rng: np.random.Generator) -> list[Candidate]:
        prompts = self.chat.rows(prompt)
        # A row may start in the middle of a page, and holds one more while it forks.
        own = len(prompts) * (ceil(prompt.max_tokens / PAGE) + 2)
        shared = ceil((sum(map(len, prompts)) - (len(prompts) - 1) * alike(*prompts)) / PAGE)
        count = min(count, (self.batcher.pages - shared) // own)
        if count < 1:  # A text to reword, of several tokens a character, can fill the smallest cache by itself.
            return []
        decoder = decoder_for(
            prompt, lambda tokens: is_whole(self.chat.decode(tokens), prompt), self._penalties(prompt)
        )
        with self.batcher.session(shared + count * own, prompt.repeatable, prompt.check_wanted) as session:
            stepper = _Stepper(session, prompts, prompt.intensity, self.chat, self.lexicon)
            found = decoder(stepper, count, max(1, prompt.max_tokens - self.count_tokens(prompt.begun or "")), rng)
        return [
            Candidate(self.chat.decode(each.tokens), each.finished, each.likely / each.length, mean_state(each.hidden))
            for each in found
        ]

    def read_ahead(self, prompt: Prompt, leave_out: int) -> None:
        wanted = self.chat.lasting(prompt, leave_out)
        if (pages := ceil(len(wanted) / PAGE) + 1) <= self.batcher.pages:
            with self.batcher.session(pages, check_wanted=prompt.check_wanted) as session:
                session.read_ahead(wanted)

    def _penalties(self, prompt: Prompt) -> Penalties:
        penalty, first_token = CopyPenalty(prompt), cache(lambda word: self.chat.encode(f" {word}")[0])
        return lambda tokens: {first_token(word): nats for word, nats in penalty(self.chat.decode(tokens)).items()}


def mean_state(hidden: Sequence[np.ndarray]) -> np.ndarray | None:
    """Average the hidden states of a reply's tokens, each at unit length, since a few are far larger than the rest."""
    return np.mean(hidden / np.linalg.norm(hidden, axis=1, keepdims=True), axis=0) if len(hidden) else None


def _as_read_by(chat: Template, scores: Scores) -> Scores:
    """Give every token that ends a reply as one, and rule out those that would start the model thinking."""
    return scores._replace(
        tokens=np.where(np.isin(scores.tokens, chat.ends), chat.end, scores.tokens),
        logprobs=np.where(np.isin(scores.tokens, chat.barred), BARRED, scores.logprobs),
    )


@dataclass
class _Stepper:
    """A row's state is its position after each prompt."""

    session: Session
    prompts: list[list[int]]
    intensity: float
    chat: Template
    lexicon: Lexicon

    def __post_init__(self) -> None:
        self.end = self.chat.end

    def spell(self, tokens: Sequence[int]) -> str:
        return self.chat.decode(tokens)

    def start(self) -> Step:
        return self._step(*self.session.start(self.prompts), [0])

    def advance(self, states: Sequence[tuple[Position, ...]], tokens: Sequence[int]) -> Step:
        rows = list(zip(states, tokens, strict=True))
        distinct = list(dict.fromkeys(rows))  # Samples often open with the same words.
        branches = [
            (position, Branch([token], follows=index > 0))
            for state, token in distinct
            for index, position in enumerate(state)
        ]
        return self._step(*self.session.extend(branches), list(map(distinct.index, rows)))

    def _step(self, positions: list[Position], scores: Scores, rows: list[int]) -> Step:
        width, scores = len(self.prompts), _as_read_by(self.chat, scores)
        firsts = width * np.array(rows)
        likely = scores.logprobs[firsts]
        guided = guide(likely, scores.logprobs[firsts + 1], self.intensity) if width > 1 else likely
        states = [tuple(positions[first : first + width]) for first in firsts]
        return Step(states, guided, likely, scores.tokens[firsts], scores.hidden[firsts])

"""The default generator: a pretrained chat model with our adapter, on this machine."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from math import ceil

import numpy as np

from nlg_server.affect.lexicon import Lexicon, load_lexicon
from nlg_server.decoding.decoders import DECODERS
from nlg_server.decoding.guidance import guide
from nlg_server.decoding.sampling import sample
from nlg_server.decoding.steps import Step
from nlg_server.decoding.tidy import is_whole
from nlg_server.engines.batching import Batcher, Session
from nlg_server.engines.interface import PAGE, Branch, Engine, Scores
from nlg_server.engines.pages import Place
from nlg_server.generators.budget import TURN_TOKENS, recent_turns
from nlg_server.generators.chatml import ChatML, introduce, remind
from nlg_server.generators.interface import Brief, Candidate
from nlg_server.weights.source import Source
from personas.emotion import Emotion


class LocalGenerator:
    """Decodes all candidates together, on one copy of the prompt, in passes that concurrent requests share."""

    decoders = tuple(DECODERS)
    takes_intensity = True

    def __init__(
        self, engine: Engine, source: Source, lexicon: Lexicon | None = None, cache_bytes: int | None = None
    ) -> None:
        self.lexicon = lexicon or load_lexicon()
        self.name = f"{source.name}-{source.digest()}"
        self.chat = ChatML(source.base.fetch())
        self.batcher = Batcher(engine.decoder(source, cache_bytes))

    def count_tokens(self, text: str) -> int:
        return len(self.chat.encode(text))

    def candidates(self, brief: Brief, count: int, rng: np.random.Generator) -> list[Candidate]:
        prompts = prompts_for(self.chat, brief)
        # A row may start in the middle of a page, and holds one more while it forks.
        shared, own = ceil(len(prompts[0]) / PAGE), len(prompts) * (ceil(brief.max_tokens / PAGE) + 2)
        count = min(count, (self.batcher.pages - shared) // own)
        if count < 1:  # A text to reword, of several tokens a character, can fill the smallest cache by itself.
            return []
        decoder = DECODERS[brief.decoder]
        if decoder is sample and not brief.rephrase:  # Few rewordings pass the checks, so each is waited for.
            decoder = partial(sample, is_whole=lambda tokens: is_whole(self.chat.decode(tokens), brief), hurried=True)
        with self.batcher.session(shared + count * own, brief.repeatable, brief.check_wanted) as session:
            stepper = _Stepper(session, prompts, brief.intensity, self.chat.end, self.chat.decode, self.lexicon)
            found = decoder(stepper, count, brief.max_tokens, rng)
        return [Candidate(self.chat.decode(each.tokens), each.finished, each.likely / each.length) for each in found]


def prompts_for(chat: ChatML, brief: Brief) -> list[list[int]]:
    """Put what changes least first: persona, history, notes, emotion. Guidance adds one without the emotion."""
    opening = chat.system(introduce(brief.persona, brief.facts))
    turns = recent_turns(brief.history, lambda turn: len(chat.turn(turn, TURN_TOKENS)))
    history = [token for turn in turns for token in chat.turn(turn, TURN_TOKENS)]
    prompt = [*opening, *history, *chat.system(remind(brief.notes, brief.rephrase))]
    emotions = dict.fromkeys([brief.emotion, Emotion.NEUTRAL] if brief.intensity else [brief.emotion])
    return [[*prompt, *chat.reply_head(emotion)] for emotion in emotions]


@dataclass
class _Stepper:
    """A row's state is its place after each prompt."""

    session: Session
    prompts: list[list[int]]
    intensity: float
    end: int
    spell: Callable[[Sequence[int]], str]
    lexicon: Lexicon

    def start(self) -> Step:
        return self._step(*self.session.start(self.prompts), [0])

    def advance(self, states: Sequence[tuple[Place, ...]], tokens: Sequence[int]) -> Step:
        rows = list(zip(states, tokens, strict=True))
        distinct = list(dict.fromkeys(rows))  # Samples often open with the same words.
        branches = [
            (place, Branch([token], follows=index > 0))
            for state, token in distinct
            for index, place in enumerate(state)
        ]
        return self._step(*self.session.extend(branches), list(map(distinct.index, rows)))

    def _step(self, places: list[Place], scores: Scores, rows: list[int]) -> Step:
        width = len(self.prompts)
        firsts = width * np.array(rows)
        likely = scores.logprobs[firsts]
        guided = guide(likely, scores.logprobs[firsts + 1], self.intensity) if width > 1 else likely
        return Step([tuple(places[first : first + width]) for first in firsts], guided, likely, scores.tokens[firsts])

"""The default generator: a pretrained chat model with our adapter, on this machine."""

from collections.abc import Sequence

import numpy as np

from nlg_server.affect.lexicon import Lexicon, load_lexicon
from nlg_server.decoding.decoders import DECODERS
from nlg_server.decoding.guidance import guide
from nlg_server.decoding.steps import Step
from nlg_server.engines.interface import Engine
from nlg_server.engines.tree import ROOT, Forest, TokenTree
from nlg_server.generators.budget import TURN_TOKENS, recent_turns
from nlg_server.generators.chatml import ChatML, introduce, remind
from nlg_server.generators.interface import Brief, Candidate
from nlg_server.probability import log_softmax
from nlg_server.weights.source import Source
from personas.emotion import Emotion

CACHED_CONVERSATIONS = 3


class LocalGenerator:
    """Decodes all candidates together, on one copy of the prompt."""

    decoders = tuple(DECODERS)
    takes_intensity = True

    def __init__(self, engine: Engine, source: Source, lexicon: Lexicon | None = None) -> None:
        self.lexicon = lexicon or load_lexicon()
        self.name = f"{source.name}-{source.digest()}"
        self.chat = ChatML(source.base.fetch())
        self.forest = Forest(engine.decoder(source), CACHED_CONVERSATIONS)

    def count_tokens(self, text: str) -> int:
        return len(self.chat.encode(text))

    def candidates(self, brief: Brief, count: int, rng: np.random.Generator) -> list[Candidate]:
        hypotheses = DECODERS[brief.decoder](self._stepper(brief), count, brief.max_tokens, rng)
        return [
            Candidate(self.chat.decode(each.tokens), each.finished, each.likely / each.length) for each in hypotheses
        ]

    def rest(self) -> None:
        self.forest.prune()

    def _stepper(self, brief: Brief) -> "_Stepper":
        """Lay the prompt out with what changes least first: persona, history, notes, emotion."""
        chat = self.chat
        opening = chat.system(introduce(brief.persona, brief.facts))
        turns = recent_turns(brief.history, lambda turn: len(chat.turn(turn, TURN_TOKENS)))
        history = [token for turn in turns for token in chat.turn(turn, TURN_TOKENS)]
        prompt = [*opening, *history, *chat.system(remind(brief.notes, brief.rephrase))]
        emotions = dict.fromkeys([brief.emotion, Emotion.NEUTRAL] if brief.intensity else [brief.emotion])
        prompts = [[*prompt, *chat.reply_head(emotion)] for emotion in emotions]
        tree = self.forest.tree_for(prompt)
        if brief.repeatable:  # What is cached changes the rounding, and that can change a sampled token.
            tree.keep_only([])
        return _Stepper(tree, prompts, chat, self.lexicon, brief)


class _Stepper:
    """A row's state is its node under each prompt: the one with the emotion and, for guidance, the one without."""

    def __init__(self, tree: TokenTree, prompts: list[list[int]], chat: ChatML, lexicon: Lexicon, brief: Brief) -> None:
        self._tree, self._prompts, self._brief = tree, prompts, brief
        self.end, self.spell, self.lexicon = chat.end, chat.decode, lexicon

    def start(self) -> Step:
        return self._grow([(ROOT, prompt) for prompt in self._prompts])

    def advance(self, states: Sequence[Sequence[int]], tokens: Sequence[int]) -> Step:
        return self._grow([(node, [token]) for nodes, token in zip(states, tokens, strict=True) for node in nodes])

    def _grow(self, branches: list[tuple[int, list[int]]]) -> Step:
        self._brief.check_wanted()
        width = len(self._prompts)
        nodes, logits = self._tree.grow(branches)
        logprobs = log_softmax(logits)
        likely = logprobs[::width]
        guided = guide(likely, logprobs[1::width], self._brief.intensity) if width > 1 else likely
        return Step([nodes[start : start + width] for start in range(0, len(nodes), width)], guided, likely)

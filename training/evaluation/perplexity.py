"""Perplexity for each word, on PersonaChat's validation replies."""

import re
from collections.abc import Iterator

import numpy as np

from nlg_server.engines.batching import CHUNK
from nlg_server.engines.interface import PAGE, Branch
from nlg_server.generators.chatml import ChatML
from nlg_server.generators.local import LocalGenerator
from training.data.records import Dialogue
from training.evaluation.figures import Figure, bootstrapped
from training.evaluation.system import System
from training.generator.data import from_personachat
from training.generator.train import encode

DIALOGUES = 40
_WORD = re.compile(r"[.,;:!?]|[^\s.,;:!?]+")


def perplexity(system: System) -> Iterator[Figure]:
    """Score replies with their capitals restored, and with no emotion tag, which would leak the reference."""
    generator = system.pipeline.generator
    # A remote server gives no probabilities, and dialogues are laid out as our adapters learn them.
    if isinstance(generator, LocalGenerator) and isinstance(generator.chat, ChatML):
        dialogues = [from_personachat(chat, "Sam") for chat in system.corpora.personachat("valid")[:DIALOGUES]]
        totals = np.array([loss_and_words(generator, dialogue) for dialogue in dialogues])
        yield bootstrapped("Perplexity per word", totals, lambda rows: np.exp(rows[:, 0].sum() / rows[:, 1].sum()))


def loss_and_words(generator: LocalGenerator, dialogue: Dialogue) -> tuple[float, int]:
    """Sum the negative log-likelihood of a dialogue's replies, and count their words."""
    assert isinstance(generator.chat, ChatML)
    tokens, replies = encode(dialogue, generator.chat)
    scored = [position for position in replies if tokens[position] != generator.chat.end]
    logprobs: list[float] = []  # Of each token but the first two.
    with generator.batcher.session(len(tokens) // PAGE + 2) as session:
        (position,), _ = session.start([tokens[:1]])
        for start in range(1, len(tokens) - 1, CHUNK):
            asked = tokens[start + 1 : start + 1 + CHUNK]
            (position,), scores = session.extend([(position, Branch(tokens[start : start + len(asked)], asked))])
            logprobs += scores.asked[:, 0].tolist()
    loss = -sum(logprobs[position - 2] for position in scored)
    return loss, sum(len(_WORD.findall(turn.text)) for turn in dialogue.turns if turn.role == "bot")

"""Perplexity for each word, on PersonaChat's validation replies."""

import re
from collections.abc import Iterator

import numpy as np

from nlg_server.engines.tree import ROOT
from nlg_server.generators.local import LocalGenerator
from nlg_server.probability import log_softmax
from training.evaluation.figures import Figure, bootstrapped
from training.evaluation.subject import Subject
from training.generator import encode
from training.generator_data import from_personachat
from training.records import Dialogue

DIALOGUES = 40
_WORD = re.compile(r"[.,;:!?]|[^\s.,;:!?]+")


def perplexity(subject: Subject) -> Iterator[Figure]:
    """Score replies with their capitals restored, and with no emotion tag, which would leak the reference."""
    generator = subject.replier.generator
    if isinstance(generator, LocalGenerator):  # A remote server gives no probabilities.
        dialogues = [from_personachat(chat, "Sam") for chat in subject.corpora.personachat("valid")[:DIALOGUES]]
        totals = np.array([_loss_and_words(generator, dialogue) for dialogue in dialogues])
        yield bootstrapped("Perplexity per word", totals, lambda rows: np.exp(rows[:, 0].sum() / rows[:, 1].sum()))


def _loss_and_words(generator: LocalGenerator, dialogue: Dialogue) -> tuple[float, int]:
    tokens, replies = encode(dialogue, generator.chat)
    scored = [position for position in replies if tokens[position] != generator.chat.end]
    tree = generator.forest.tree_for(tokens)
    _, logits = tree.grow([(ROOT, tokens[:position]) for position in scored])
    loss = -log_softmax(logits)[range(len(scored)), [tokens[position] for position in scored]].sum()
    return loss, sum(len(_WORD.findall(turn.text)) for turn in dialogue.turns if turn.role == "bot")

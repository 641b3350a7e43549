"""The network that a run starts with: a new one, or an earlier run's."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from nlg_server.affect.lexicon import Lexicon
from nlg_server.seq2seq.description import Shape
from nlg_server.seq2seq.model import Model
from nlg_server.seq2seq.network import Network
from nlg_server.seq2seq.words import END, Vocabulary
from training.seq2seq.examples import Example
from training.seq2seq.glove import read_glove


def fresh(shape: Shape, vocabulary: Vocabulary, examples: Sequence[Example], glove: Path | None) -> Network:
    """Draw the weights. GloVe's vectors bring their own width."""
    vectors = read_glove(glove, set(vocabulary.words)) if glove else {}
    width = len(next(iter(vectors.values()))) if vectors else shape.embedding
    network = Network(shape.model_copy(update={"embedding": width}), len(vocabulary))
    for row, word in enumerate(vocabulary.words):
        if word in vectors:
            network.embedding.weight.data[row] = torch.from_numpy(vectors[word])
    # Starting from the words' frequencies spares the first few hundred steps.
    tokens = [token for each in examples for token in (*vocabulary.encode(each.reply), END)]
    network.bias.data = torch.from_numpy(np.bincount(tokens, minlength=len(vocabulary)) + 1.0).float().log()
    network.bias.data -= network.bias.data.mean()
    return network


def continued(model: Model, wanted: Vocabulary) -> tuple[Network, Vocabulary]:
    """Keep a model's weights, and make room after its words for those that it lacks."""
    known = len(model.vocabulary)
    vocabulary = Vocabulary(list(dict.fromkeys([*model.vocabulary.words, *wanted.words])))
    network, weights = Network(model.network.shape, len(vocabulary)), model.network.state_dict()
    for name in ("embedding.weight", "affect", "bias"):
        new = network.state_dict()[name][known : len(vocabulary)]
        weights[name] = torch.cat([weights[name][:known], new, weights[name][known:]])
    network.load_state_dict(weights)
    return network, vocabulary


def embed_affect(network: Network, vocabulary: Vocabulary, lexicon: Lexicon) -> None:
    """Give each word its fixed VAD inputs, shifted and scaled to the size of the learned ones."""
    network.affect[: len(vocabulary)] = torch.from_numpy((lexicon.table(vocabulary.words) - lexicon.neutral) / 4)

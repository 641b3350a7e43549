"""Seq2seq networks of a few hundred random weights."""

import torch

from nlg_server.seq2seq.description import Seq2SeqDescription
from nlg_server.seq2seq.model import Model
from nlg_server.seq2seq.network import Network
from nlg_server.seq2seq.words import SPECIAL, Vocabulary
from training.seq2seq.recipes import recipe_for

WORDS = [*SPECIAL, "i", "love", "hate", "goats", "rain", "."]


def tiny_seq2seq(system: str = "attn+paa+ed") -> Model:
    torch.manual_seed(0)
    shape = recipe_for(system).shape.model_copy(update={"embedding": 5, "encoder": 3, "hidden": 4})
    network = Network(shape, len(WORDS)).eval()
    for weight in network.state_dict().values():
        weight.normal_(std=0.7)
    return Model(network, Vocabulary(WORDS), Seq2SeqDescription(shape=shape))

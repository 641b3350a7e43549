"""Fitting an adapter and a head to a BERT-like model, on a weighted mix of sources."""

import random
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import torch
from tokenizers import Encoding
from transformers import AutoModelForSequenceClassification

from nlg_server.engines.encoder import TextOrPair, encode, encoder_tokenizer, padded_batch
from nlg_server.weights.source import Base, Description
from training.fitting.loop import digest
from training.fitting.lora import Recipe, Stage, fit, load_base, with_adapter

BATCH = 32

type Mix[E] = Mapping[str, tuple[Sequence[E], float]]
"""Each source's examples, and how many times an epoch shows each."""


@dataclass(frozen=True)
class Objective[E]:
    """What a model learns: its outputs, what it reads of an example each time that it is shown, and the loss."""

    labels: Sequence[str]
    shown: Callable[[E, random.Random], TextOrPair]
    loss: Callable[[torch.Tensor, list[E]], torch.Tensor]


def fit_encoder[E](mix: Mix[E], objective: Objective[E], base: Base, stage: Stage, device: str, recipe: Recipe) -> None:
    """Train one stage, and write the model's folder."""
    rng, tokenizer = random.Random(recipe.seed), encoder_tokenizer(base)
    batches = [
        batch
        for epoch in deal(mix, recipe.epochs, rng)
        for batch in batched([(encode(tokenizer, objective.shown(each, rng)), each) for each in epoch], rng)
    ]
    model = load_encoder(base, objective.labels, recipe).to(device)

    def loss_of(batch: list[tuple[Encoding, E]]) -> torch.Tensor:
        ids, mask, types = torch.from_numpy(padded_batch([encoding for encoding, _ in batch])).to(device)
        logits = model(input_ids=ids, attention_mask=mask, token_type_ids=types).logits
        return objective.loss(logits.float().cpu(), [each for _, each in batch])

    description = Description(
        task="classify",
        base=base,
        labels=list(objective.labels),
        settings={**asdict(recipe), "batch": BATCH},
        data={name: digest(examples) for name, (examples, _) in mix.items()},
    )
    fit(model, batches, loss_of, recipe, description, stage)


def load_encoder(base: Base, labels: Sequence[str], recipe: Recipe) -> Any:
    """Give a base a new head and a new adapter."""
    torch.manual_seed(recipe.seed)
    model = load_base(
        AutoModelForSequenceClassification,
        base.fetch(),
        num_labels=len(labels),
        attention_probs_dropout_prob=0.0,
        ignore_mismatched_sizes=True,
    )
    return with_adapter(model, recipe, "SEQ_CLS")


def repunctuated(text: str, rng: random.Random) -> str:
    """Vary the punctuation, or it would tell the sources apart, and with them the labels."""
    draw = rng.random()
    if draw < 0.25:
        return re.sub(r"['’,]|[.!?]+\s*$", "", text)
    return text + "." if draw < 0.45 and text[-1:].isalnum() else text


def deal[E](mix: Mix[E], count: int, rng: random.Random) -> list[list[E]]:
    """Deal the examples out to the epochs, so that none of a source comes again before all have come."""
    dealt: list[list[E]] = [[] for _ in range(count)]
    for examples, share in mix.values():
        size = round(len(examples) * share)
        deck = rng.sample(examples, len(examples)) * (int(share * count) + 2)
        for index, epoch in enumerate(dealt):
            epoch += deck[index * size : (index + 1) * size]
    return dealt


def batched[E](examples: list[tuple[Encoding, E]], rng: random.Random) -> list[list[tuple[Encoding, E]]]:
    """Batch texts of one length, since padding is wasted work."""
    examples = sorted(examples, key=lambda each: (len(each[0]), rng.random()))
    batches = [examples[start : start + BATCH] for start in range(0, len(examples), BATCH)]
    return rng.sample(batches, len(batches))

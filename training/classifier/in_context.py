"""Training the classifier's second adapter, a copy of the first, to read a message in context and give the situation.

Only the upper layers learn, so what the lower ones make of each text is worked out once.
"""

import random
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from peft import get_peft_model_state_dict, set_peft_model_state_dict
from safetensors.torch import load_file
from tokenizers import Encoding
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, one_hot
from torch.nn.utils.rnn import pad_sequence

from nlg_server.emotion.classifier import LABELS, SITUATION_LABELS
from nlg_server.emotion.situations import Situation
from nlg_server.engines.encoder import TextOrPair, encode, encoder_tokenizer, padded_batch
from nlg_server.weights.source import ADAPTER, Description, Source
from personas.emotion import FEELINGS, Emotion
from training.classifier.moments import Lesson, bot_turns, input_of
from training.fitting.encoders import BATCH, Mix, batched, deal, load_encoder
from training.fitting.loop import digest
from training.fitting.lora import Recipe, Stage, fit

LABELLED, REHEARSED = 0.4, 2.0  # The weights of the emotion's loss. A moment's label is only a rough one.
SMOOTHING = 0.02
UNKNOWN = -100

type Batch = list[tuple[Encoding, tuple[TextOrPair, Lesson]]]


def fit_in_context(mix: Mix[Lesson], start: Source, folder: Path, device: str, recipe: Recipe) -> None:
    """Train a classifier further, and write the model's folder."""
    assert start.adapter
    rng, tokenizer, replies = random.Random(recipe.seed), encoder_tokenizer(start.base), bot_turns()
    epochs = [[(input_of(each, replies, rng), each) for each in epoch] for epoch in deal(mix, recipe.epochs, rng)]
    batches = [each for epoch in epochs for each in batched([(encode(tokenizer, x[0]), x) for x in epoch], rng)]
    labels = [*LABELS, *SITUATION_LABELS]
    model = load_encoder(start.base, labels, recipe).float().to(device).eval()
    _start_from(model, start.adapter)
    halves = _Halves(model.get_base_model())
    before: dict[TextOrPair, torch.Tensor] = {}
    rehearsed = [each for batch in batches for each in batch if not each[1][1].emotion]
    with torch.no_grad():
        for batch in batched(rehearsed, rng):
            before |= zip((text for _, (text, _) in batch), halves(batch), strict=True)

    def loss_of(batch: Batch) -> torch.Tensor:
        return _loss(halves(batch), [(lesson, before.get(text)) for _, (text, lesson) in batch])

    data = {name: digest(examples) for name, (examples, _) in mix.items()} | {"earlier stages": start.digest()}
    settings = {**asdict(recipe), "batch": BATCH}
    description = Description(task="classify", base=start.base, labels=labels, settings=settings, data=data)
    fit(model, batches, loss_of, recipe, description, Stage(folder))


class _Halves:
    """A classifier whose lower half is frozen, and runs once for each text."""

    def __init__(self, model: Any) -> None:
        self._model, self._body = model, model.base_model
        layers = self._body.encoder.layer
        self._lower, self._upper = layers[: len(layers) // 2].requires_grad_(False), layers[len(layers) // 2 :]
        self._states: dict[TextOrPair, torch.Tensor] = {}

    def __call__(self, batch: Batch) -> torch.Tensor:
        if new := {text: encoding for encoding, (text, _) in batch if text not in self._states}:
            self._states |= zip(new, self._lower_half([*new.values()]), strict=True)
        hidden = pad_sequence([self._states[text] for _, (text, _) in batch], batch_first=True)
        mask = self._inputs([encoding for encoding, _ in batch])[1]
        *inner, last = self._upper
        for layer in inner:
            hidden = layer(hidden, mask)
        hidden = last.feed_forward_chunk(last.attention(hidden, mask)[0][:, :1])  # The head reads only the first token.
        pooler = getattr(self._body, "pooler", None)
        return self._model.classifier(pooler(hidden) if pooler else hidden).float().cpu()

    @torch.no_grad()
    def _lower_half(self, encodings: list[Encoding]) -> list[torch.Tensor]:
        ids, mask, types = self._inputs(encodings)
        hidden = self._body.embeddings.eval()(input_ids=ids, token_type_ids=types)
        hidden = getattr(self._body, "embeddings_project", torch.nn.Identity())(hidden)
        for layer in self._lower.eval():
            hidden = layer(hidden, mask)
        return [states[: len(encoding)].float() for states, encoding in zip(hidden, encodings, strict=True)]

    def _inputs(self, encodings: list[Encoding]) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        ids, present, types = torch.from_numpy(padded_batch(encodings)).to(self._model.device)
        return ids, (present[:, None, None, :] - 1) * 1e4, types


def _start_from(model: Any, adapter: Path) -> None:
    """Load an adapter whose head may have other outputs after the emotions."""
    weights, fresh = load_file(adapter / ADAPTER), get_peft_model_state_dict(model, save_embedding_layers=False)
    for name, weight in weights.items():
        if weight.shape != fresh[name].shape:
            weights[name] = torch.cat([weight[: len(LABELS)], fresh[name][len(LABELS) :].cpu()])
    set_peft_model_state_dict(model, weights)


def _loss(logits: torch.Tensor, batch: Sequence[tuple[Lesson, torch.Tensor | None]]) -> torch.Tensor:
    feelings, gate, situations = logits.tensor_split([len(FEELINGS), len(LABELS)], dim=1)
    wanted = torch.stack([_wanted(*each) for each in batch])
    weights = torch.tensor([LABELLED if lesson.emotion else REHEARSED for lesson, _ in batch])
    emotion_loss = cross_entropy(feelings, wanted[:, :-1], reduction="none")
    emotion_loss += binary_cross_entropy_with_logits(gate[:, 0], wanted[:, -1], reduction="none")
    known = torch.tensor([[*Situation].index(each.situation) if each.situation else UNKNOWN for each, _ in batch])
    situation_loss = cross_entropy(situations, known, ignore_index=UNKNOWN, label_smoothing=SMOOTHING, reduction="sum")
    return (weights @ emotion_loss + situation_loss) / len(batch)


def _wanted(lesson: Lesson, before: torch.Tensor | None) -> torch.Tensor:
    """Give the probabilities to aim for, of the 32 emotions and of neutral. A neutral text teaches none of the 32."""
    if lesson.emotion:
        return one_hot(torch.tensor([*FEELINGS, Emotion.NEUTRAL].index(lesson.emotion)), len(LABELS)).float()
    assert before is not None
    return torch.cat([before[: len(FEELINGS)].softmax(0), before[len(FEELINGS) : len(LABELS)].sigmoid()])

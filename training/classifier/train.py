"""Training the classifier: BERT with a LoRA adapter, for the 32 emotions, the neutral gate and the situation."""

import random
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch
from peft import LoraConfig
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from transformers import AutoConfig

from nlg_server.emotion.classifier import IN_CONTEXT, LABELS, require_gate
from nlg_server.weights.source import ADAPTER, ADAPTER_CONFIG, DESCRIPTION, Base, Source
from personas.emotion import FEELINGS
from training.classifier.data import Example, finishing_sources, sources
from training.classifier.in_context import fit_in_context
from training.classifier.moments import lessons
from training.data.corpora import Corpora
from training.fitting.encoders import Mix, Objective, fit_encoder, repunctuated
from training.fitting.lora import FIRST_STAGE, Recipe, Stage

RECIPE = Recipe(rank=32, alpha=64, learning_rate=6e-4, epochs=3)
LAST_STAGE = replace(RECIPE, learning_rate=8e-4, epochs=4)
GENTLE_RATE = 2e-4
LABEL_SMOOTHING = 0.05
UNKNOWN = -100


def train_classifier(corpora: Corpora, base: Base, folder: Path, device: str, recipe: Recipe = RECIPE) -> None:
    """Train on the broad mix and then, gently, on one that is rich in chat. Then add the second adapter."""
    broad, gentle = Stage(folder / FIRST_STAGE, interim=True), replace(recipe, learning_rate=GENTLE_RATE, epochs=1)
    fit_classifier(sources(corpora), LABELS, base, broad, device, recipe)
    fit_classifier(finishing_sources(corpora), LABELS, base, Stage(folder, broad.folder, interim=True), device, gentle)
    train_in_context(corpora, Source.trained(folder, "classify"), folder, device, replace(LAST_STAGE, seed=recipe.seed))
    shutil.rmtree(broad.folder)


def train_in_context(corpora: Corpora, start: Source, folder: Path, device: str, recipe: Recipe = LAST_STAGE) -> None:
    """Train a copy of a classifier's adapter to read in context, and put both in the folder."""
    assert start.adapter
    require_gate(start)
    adapter = LoraConfig.from_pretrained(str(start.adapter))
    recipe = replace(recipe, rank=adapter.r, alpha=adapter.lora_alpha)
    fit_in_context(lessons(corpora), start, folder / IN_CONTEXT, device, _suited(recipe, start.base))
    for name in () if folder.samefile(start.adapter) else (ADAPTER, ADAPTER_CONFIG, DESCRIPTION):
        shutil.copyfile(start.adapter / name, folder / name)


def fit_classifier(
    mix: Mix[Example], labels: Sequence[str], base: Base, stage: Stage, device: str, recipe: Recipe
) -> None:
    """Train one stage. The labels are the 32 emotions, and then perhaps the neutral gate."""
    fit_encoder(mix, Objective(labels, _shown, _loss), base, stage, device, _suited(recipe, base))


def _suited(recipe: Recipe, base: Base) -> Recipe:
    """Lower the rate for other bases. At BERT's, RoBERTa soon gives every text the same vector, for good."""
    is_bert = AutoConfig.from_pretrained(base.fetch()).model_type == "bert"
    return recipe if is_bert else replace(recipe, learning_rate=min(recipe.learning_rate, GENTLE_RATE))


def _shown(example: Example, rng: random.Random) -> str:
    return repunctuated(example.text, rng)


def _loss(logits: torch.Tensor, batch: list[Example]) -> torch.Tensor:
    feelings, gate = logits.tensor_split([len(FEELINGS)], dim=1)
    emotions = torch.tensor([FEELINGS.index(each.emotion) if each.emotion else UNKNOWN for each in batch])
    known = torch.tensor([each.neutral is not None for each in batch])
    neutral = torch.tensor([[float(bool(each.neutral))] for each in batch]).expand_as(gate)
    emotion_loss = cross_entropy(
        feelings, emotions, ignore_index=UNKNOWN, label_smoothing=LABEL_SMOOTHING, reduction="sum"
    )
    return (emotion_loss + binary_cross_entropy_with_logits(gate[known], neutral[known], reduction="sum")) / len(batch)

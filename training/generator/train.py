"""Training the generator: a LoRA adapter on a pretrained chat model."""

import random
import shutil
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import torch
from peft import LoraConfig
from torch.nn.functional import cross_entropy
from transformers import AutoModelForCausalLM

from nlg_server.engines.networks import text_only
from nlg_server.generators.chatml import ChatML
from nlg_server.prompts.prompt import as_message, introduction, reminder
from nlg_server.prompts.style import style_of
from nlg_server.settings import DEFAULTS
from nlg_server.weights.source import RANKER, Base, Description, Source
from training.data.records import Dialogue, Sources
from training.errors import DataError
from training.fitting.loop import digest
from training.fitting.lora import Recipe, Stage, fit, in_two_stages, load_base, weaken, with_adapter
from training.generator.affect import Affect

RECIPE = Recipe(rank=8, alpha=16, learning_rate=6e-4, epochs=1)
FINISHING_RATE, FURTHER_RATE = 4e-4, 6e-4
STRENGTH = 0.625  # At full strength, two stages cost the base some of its common sense.
MAX_TOKENS = 2048
REPLY_TOKENS_PER_STEP = 200


class Encoded(NamedTuple):
    """A whole dialogue, and the positions of its replies' tokens."""

    tokens: list[int]
    replies: list[int]


def encode(dialogue: Dialogue, chat: ChatML) -> Encoded:
    """Lay a dialogue out as the server would have prompted for each of its replies."""
    style = style_of(dialogue.persona, DEFAULTS, lambda text: len(chat.encode(text)))
    tokens = chat.message(introduction(dialogue.persona, dialogue.persona.facts, style))
    replies: list[int] = []
    for turn in dialogue.turns:
        notes = [*turn.notes, *(style.post_history if turn.role == "bot" else ())]
        tokens += [token for message in reminder(notes, turn.rephrase) for token in chat.message(message)]
        start = len(tokens)
        tokens += chat.message(as_message(turn))
        if turn.role == "bot":
            first = start + len(chat.reply_head(turn.emotion))
            replies += range(first, tokens.index(chat.end, first) + 1)
    return Encoded(tokens[:MAX_TOKENS], [position for position in replies if position < MAX_TOKENS])


def reply_loss(model: Any, dialogue: Encoded, reduction: str = "sum") -> torch.Tensor:
    """Give the replies' negative log-likelihood. The output layer runs on their positions only."""
    ids, scored = (torch.tensor(values, device=model.device) for values in dialogue)
    logits = model(input_ids=ids[None], logits_to_keep=scored - 1, use_cache=False).logits
    return cross_entropy(logits[0].float(), ids[scored], reduction=reduction)


def _steps(order: list[int], encoded: list[Encoded]) -> list[list[int]]:
    """Group the dialogues' indices, in order, into steps of about equal weight."""
    batches: list[list[int]] = []
    weight = REPLY_TOKENS_PER_STEP
    for index in order:
        if weight >= REPLY_TOKENS_PER_STEP:
            batches.append([])
            weight = 0
        batches[-1].append(index)
        weight += len(encoded[index].replies)
    return batches


def train_generator(
    data: Sources,
    base: Base,
    folder: Path,
    device: str,
    recipe: Recipe = RECIPE,
    affect: Affect | None = None,
    finishing: Sources | None = None,
) -> None:
    """Train on the data, then at a lower rate on any `finishing` data, and write the model's folder."""
    first = partial(fit_generator, data, base, device=device, recipe=recipe, affect=affect)
    if finishing:
        lower = replace(recipe, learning_rate=FINISHING_RATE)
        in_two_stages(
            first, partial(fit_generator, finishing, base, device=device, recipe=lower, affect=affect), folder
        )
        weaken(folder, STRENGTH)
    else:
        first(Stage(folder))


def train_further(data: Sources, start: Path, folder: Path, device: str, recipe: Recipe = RECIPE) -> None:
    """Go on training a finished adapter, in the upper half of its layers.

    That takes a quarter less time. And a ranker's head, which reads the state below those layers, stays valid.
    """
    source, config = Source.trained(start, "generate"), LoraConfig.from_pretrained(str(start))
    if folder.resolve() == start.resolve():
        raise DataError("That would overwrite the model that it starts from. Give another --out.")
    recipe = replace(recipe, rank=config.r, alpha=config.lora_alpha, learning_rate=FURTHER_RATE)
    fit_generator(data, source.base, Stage(folder, start), device, recipe, upper_half=True)
    if (start / RANKER).exists():
        shutil.copy(start / RANKER, folder)


def fit_generator(
    data: Sources,
    base: Base,
    stage: Stage,
    device: str,
    recipe: Recipe,
    affect: Affect | None = None,
    upper_half: bool = False,
) -> None:
    """Train one stage."""
    rng = random.Random(recipe.seed)
    files = base.fetch()
    chat = ChatML(files)
    everything = [dialogue for source in data.values() for dialogue in source]
    encoded = [encode(dialogue, chat) for dialogue in everything]
    taught = [index for index, each in enumerate(encoded) if each.replies]
    if not taught:
        raise DataError("The dialogues hold no reply to learn from. Give some turns the role `bot`.")
    batches = [batch for _ in range(recipe.epochs) for batch in _steps(rng.sample(taught, len(taught)), encoded)]
    model = with_adapter(load_base(AutoModelForCausalLM, files, **text_only(files)), recipe).to(device)
    if upper_half:
        layers = model.get_decoder().layers
        layers[: len(layers) // 2].requires_grad_(False)
    settings = {**asdict(recipe), "steps": len(batches), "tokens": sum(len(encoded[index].tokens) for index in taught)}
    description = Description(
        task="generate",
        base=base,
        prompt_format="chatml-emotion-1",
        settings=settings | (affect.settings if affect else {}),
        data={name: digest(dialogues) for name, dialogues in data.items()},
    )

    def token_losses(index: int) -> torch.Tensor:
        losses = reply_loss(model, encoded[index], "none")
        return affect.losses(-losses, everything[index], chat) if affect else losses

    def loss_of(batch: list[int]) -> torch.Tensor:
        return torch.cat([token_losses(index) for index in batch]).mean()

    fit(model, batches, loss_of, recipe, description, stage)
    (stage.folder / RANKER).unlink(missing_ok=True)  # It was fitted to the weights that these replace.

"""Fitting a LoRA adapter."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import torch
from peft import LoraConfig, get_peft_model, get_peft_model_state_dict, set_peft_model_state_dict
from peft.helpers import disable_input_dtype_casting
from safetensors.torch import load_file, save_file

from nlg_server.weights.source import ADAPTER, DESCRIPTION, Description
from training.fitting.loop import digest, optimise
from training.fitting.precision import has_bf16, without_bf16

FIRST_STAGE = "first-stage"


@dataclass(frozen=True)
class Recipe:
    """The settings of a run."""

    rank: int
    alpha: int
    learning_rate: float
    epochs: int
    seed: int = 0


class Stage(NamedTuple):
    """Where a run writes its model, and the adapter that it starts from. An `interim` one is done only once."""

    folder: Path
    start: Path | None = None
    interim: bool = False


def in_two_stages(first: Callable[[Stage], None], second: Callable[[Stage], None], folder: Path) -> None:
    """Train an adapter, then train it further. A run that is cut short in its second stage resumes there."""
    first(Stage(folder / FIRST_STAGE, interim=True))
    second(Stage(folder, start=folder / FIRST_STAGE))
    shutil.rmtree(folder / FIRST_STAGE)


def load_base(kind: Any, files: Path, **settings: Any) -> Any:
    """Load a pretrained model in bf16. On texts as short as ours, plain attention trains faster than a CPU's fused."""
    return kind.from_pretrained(files, dtype=torch.bfloat16, attn_implementation="eager", **settings)


def with_adapter(model: Any, recipe: Recipe, task_type: str | None = None) -> Any:
    """Freeze a bf16 model, and give all its linear layers an adapter that is kept in fp32."""
    torch.manual_seed(recipe.seed)
    config = LoraConfig(r=recipe.rank, lora_alpha=recipe.alpha, target_modules="all-linear", task_type=task_type)
    model = get_peft_model(model, config)
    for parameter in model.parameters():
        if parameter.requires_grad:
            parameter.data = parameter.data.float()
    return model


def fit[Batch](
    model: Any,
    batches: Sequence[Batch],
    loss_of: Callable[[Batch], torch.Tensor],
    recipe: Recipe,
    description: Description,
    stage: Stage,
) -> None:
    """Take an AdamW step on each batch, at a rate that falls linearly, and write the model's folder."""
    folder = stage.folder
    if stage.start:
        description.data["first stage"] = digest([(stage.start / DESCRIPTION).read_bytes()])
    if stage.interim and _is_done(description, folder):
        return
    if stage.start:
        set_peft_model_state_dict(model, load_file(stage.start / ADAPTER))
    if not has_bf16(model.device.type):
        without_bf16(model)
    weights = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimizer = torch.optim.AdamW(weights, recipe.learning_rate, fused=True)
    run, save = description.model_dump_json(), partial(_save, model, description, folder)
    with disable_input_dtype_casting(model):
        optimise(model, batches, loss_of, optimizer, folder=folder, run=run, seed=recipe.seed, save=save)


def weaken(folder: Path, strength: float) -> None:
    """Scale a finished adapter down, which moves the model back towards its base."""
    config = LoraConfig.from_pretrained(str(folder))
    config.lora_alpha = round(config.lora_alpha * strength)
    config.target_modules = sorted(config.target_modules)
    config.save_pretrained(str(folder))


def _is_done(description: Description, folder: Path) -> bool:
    """Tell whether this very run has finished there. The description is written last."""
    path = folder / DESCRIPTION
    return path.exists() and (folder / ADAPTER).exists() and path.read_text(encoding="utf-8") == _text(description)


def _text(description: Description) -> str:
    return description.model_dump_json(indent=2) + "\n"


def _save(model: Any, description: Description, folder: Path) -> None:
    """Write peft's own format, at half the size."""
    weights = get_peft_model_state_dict(model, save_embedding_layers=False)
    save_file({name: weight.half().cpu() for name, weight in weights.items()}, folder / ADAPTER)
    config = model.peft_config["default"]
    config.base_model_name_or_path, config.revision = description.base.name, description.base.revision
    config.target_modules = sorted({name.rpartition(".")[2] for name in config.target_modules})
    config.save_pretrained(str(folder))
    (folder / DESCRIPTION).write_text(_text(description), encoding="utf-8")

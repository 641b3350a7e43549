"""Fitting a LoRA adapter: seeded, with progress, and resuming where a kill left it."""

import hashlib
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import torch
from peft import LoraConfig, get_peft_model, get_peft_model_state_dict
from peft.helpers import disable_input_dtype_casting
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from safetensors.torch import save_file

from nlg_server.weights.source import ADAPTER, DESCRIPTION, Description

Batch = TypeVar("Batch")
CHECKPOINT = "checkpoint.pt"
CHECKPOINT_SECONDS = 60.0
WARM_UP = 0.04


@dataclass(frozen=True)
class Recipe:
    """The settings of a run."""

    rank: int
    alpha: int
    learning_rate: float
    epochs: int
    seed: int = 0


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


def fit(
    model: Any,
    batches: Sequence[Batch],
    loss_of: Callable[[Batch], torch.Tensor],
    recipe: Recipe,
    description: Description,
    folder: Path,
) -> None:
    """Take an AdamW step on each batch, at a rate that falls linearly, and write the model's folder."""
    weights = {name: parameter for name, parameter in model.named_parameters() if parameter.requires_grad}
    optimizer = torch.optim.AdamW(weights.values(), recipe.learning_rate, fused=True)
    checkpoint = _Checkpoint(folder / CHECKPOINT, description.model_dump_json(), weights, optimizer)
    first, total = checkpoint.resume(), len(batches)
    model.train()
    with _Report(first, total) as report, disable_input_dtype_casting(model):
        for step in range(first, total):
            torch.manual_seed(recipe.seed + step)  # Dropout is then the same after a resume.
            rate = recipe.learning_rate * min((step + 1) / (WARM_UP * total), 1 - step / total)
            optimizer.param_groups[0]["lr"] = rate
            with torch.autocast(model.device.type, torch.bfloat16):
                loss = loss_of(batches[step])
            loss.backward()
            torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
            optimizer.step()
            optimizer.zero_grad()
            report.step(loss.item())
            checkpoint.save_if_due(step + 1)
    _save(model, description, folder)
    checkpoint.path.unlink(missing_ok=True)


def digest(records: Sequence[object]) -> str:
    """Identify training data."""
    return hashlib.sha256(repr(list(records)).encode()).hexdigest()


def _save(model: Any, description: Description, folder: Path) -> None:
    """Write peft's own format, at half the size."""
    weights = get_peft_model_state_dict(model, save_embedding_layers=False)
    save_file({name: weight.half().cpu() for name, weight in weights.items()}, folder / ADAPTER)
    config = model.peft_config["default"]
    config.base_model_name_or_path, config.revision = description.base.name, description.base.revision
    config.target_modules = sorted({name.rpartition(".")[2] for name in config.target_modules})
    config.save_pretrained(str(folder))
    (folder / DESCRIPTION).write_text(description.model_dump_json(indent=2) + "\n", encoding="utf-8")


class _Checkpoint:
    """The state of a run. One left by other data or settings is not resumed."""

    def __init__(
        self, path: Path, run: str, weights: dict[str, torch.Tensor], optimizer: torch.optim.Optimizer
    ) -> None:
        self.path, self._run, self._weights, self._optimizer = path, run, weights, optimizer
        self._saved = time.monotonic()
        path.parent.mkdir(parents=True, exist_ok=True)

    def resume(self) -> int:
        state = torch.load(self.path, map_location="cpu") if self.path.exists() else {}
        if state.get("run") != self._run:
            return 0
        for name, weight in self._weights.items():
            weight.data.copy_(state["weights"][name])
        self._optimizer.load_state_dict(state["optimizer"])
        return state["step"]

    def save_if_due(self, step: int) -> None:
        if time.monotonic() - self._saved >= CHECKPOINT_SECONDS:
            partial = self.path.with_suffix(".partial")
            state = {"run": self._run, "step": step, "weights": self._weights}
            torch.save({**state, "optimizer": self._optimizer.state_dict()}, partial)
            partial.replace(self.path)
            self._saved = time.monotonic()


class _Report(Progress):
    """A progress bar, and a line with the mean loss at each fiftieth of the way, which also reaches a log file."""

    def __init__(self, first: int, total: int) -> None:
        super().__init__(*Progress.get_default_columns(), MofNCompleteColumn(), console=Console(stderr=True))
        self._task = self.add_task("Training", total=total, completed=first)
        self._step, self._total = first, total
        self._losses: list[float] = []
        if first:
            self.console.print(f"Resuming at step {first}.")

    def step(self, loss: float) -> None:
        self._step += 1
        self._losses.append(loss)
        self.advance(self._task)
        if self._step % max(1, self._total // 50) == 0:
            mean = sum(self._losses) / len(self._losses)
            self.console.print(f"{time.strftime('%X')}  step {self._step}/{self._total}  loss {mean:.3f}")
            self._losses.clear()

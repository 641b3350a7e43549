"""The optimiser's loop: seeded, with progress, and resuming where a kill left it."""

import hashlib
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from training.fitting.precision import has_bf16

CHECKPOINT = "checkpoint.pt"
CHECKPOINT_SECONDS = 60.0
WARM_UP = 0.04


def optimise[Batch](
    model: torch.nn.Module,
    batches: Sequence[Batch],
    loss_of: Callable[[Batch], torch.Tensor],
    optimizer: torch.optim.Optimizer,
    *,
    folder: Path,
    run: str,
    seed: int,
    save: Callable[[], None] = lambda: None,
    max_norm: float = 1.0,
) -> None:
    """Step on each batch, at a rate that falls linearly, then `save`. `run` names the data and settings."""
    weights = {name: parameter for name, parameter in model.named_parameters() if parameter.requires_grad}
    device = next(model.parameters()).device.type
    checkpoint = _Checkpoint(folder / CHECKPOINT, run, weights, optimizer)
    first, total = checkpoint.resume(), len(batches)
    model.train()
    with _Report(first, total) as report:
        for step in range(first, total):
            torch.manual_seed(seed + step)  # Dropout is then the same after a resume.
            rate = optimizer.defaults["lr"] * min((step + 1) / (WARM_UP * total), 1 - step / total)
            optimizer.param_groups[0]["lr"] = rate
            with torch.autocast(device, torch.bfloat16, enabled=has_bf16(device)):
                loss = loss_of(batches[step])
            loss.backward()
            torch.nn.utils.clip_grad_norm_(weights.values(), max_norm)
            optimizer.step()
            optimizer.zero_grad()
            report.step(loss.item())
            checkpoint.save_if_due(step + 1)
    model.eval()
    save()
    checkpoint.path.unlink(missing_ok=True)


def digest(records: Sequence[object]) -> str:
    """Identify training data."""
    return hashlib.sha256(repr(list(records)).encode()).hexdigest()


class _Checkpoint:
    """The state of a run. One left by other data or settings is not resumed."""

    def __init__(
        self, path: Path, run: str, weights: dict[str, torch.nn.Parameter], optimizer: torch.optim.Optimizer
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

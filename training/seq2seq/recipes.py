"""The settings of a run: a preset's sizes, with a system's switches."""

from dataclasses import dataclass, replace
from typing import Any

from nlg_server.seq2seq.description import Shape
from training.errors import DataError


@dataclass(frozen=True)
class Hyperparameters:
    """A batch takes whole conversations until it has that many replies. `sample` is the most conversations to use."""

    shape: Shape
    words: int
    batch: int
    learning_rate: float
    epochs: int
    smoothing: float = 0.1
    loss: str = "xent"
    seed: int = 0
    sample: int | None = None


PRESETS = {
    "cpu": Hyperparameters(Shape(embedding=256, encoder=128, hidden=256, dropout=0.15), 5120, 100, 8e-3, epochs=10),
    "paper": Hyperparameters(Shape(embedding=300, encoder=600, hidden=512, dropout=0.45), 20000, 32, 1e-3, epochs=15),
}

PLAIN = {"attention": False, "persona": False, "emotion": None}
PARTS: dict[str, dict[str, Any]] = {
    "plain": {},
    "attn": {"attention": True},
    "paa": {"persona": True},
    "ee": {"emotion": "encoder"},
    "ed": {"emotion": "decoder"},
    "lstm": {"cell": "lstm"},
    "vad": {"affect": True},
}


def recipe_for(system: str, preset: str = "cpu") -> Hyperparameters:
    """Read a system's name, such as `attn+paa+ed`."""
    parts = system.lower().replace(" ", "").split("+")
    if not set(parts) <= set(PARTS) or {"ee", "ed"} <= set(parts):
        raise DataError(f"Unknown system {system!r}. Join some of these by +, but not ee with ed: {', '.join(PARTS)}.")
    switches = PLAIN | {name: value for part in parts for name, value in PARTS[part].items()}
    if not (switches["attention"] or switches["persona"]):
        switches["turns"] = 1  # Only attention reaches the earlier ones.
    return replace(PRESETS[preset], shape=PRESETS[preset].shape.model_copy(update=switches))

"""Measuring Table II's classifiers."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.metrics import f1_score

from nlg_server.weights.source import DESCRIPTION
from personas.emotion import FEELINGS
from training.baselines import NAMES, pretrained, small
from training.corpora import Corpora
from training.errors import DataError
from training.evaluation.figures import Figure, bootstrapped


def table_two(folder: Path, corpora: Corpora, device: str) -> Iterator[Figure]:
    """Give the weighted F1 on EmpatheticDialogues' test situations of each classifier that the folder holds."""
    trained = [name for name in NAMES if (folder / name / DESCRIPTION).exists()]
    if not trained:
        raise DataError(f"{folder} holds none of Table II's classifiers. `mien train baselines` makes them.")
    test = corpora.empathetic("test")
    texts, truth = [each.situation for each in test], [FEELINGS.index(each.emotion) for each in test]
    for name in trained:
        model = folder / name
        logits = pretrained.logits(model, texts, device) if name in pretrained.BASES else small.logits(model, texts)
        epochs = json.loads((model / DESCRIPTION).read_bytes())["settings"]["epochs"]
        yield bootstrapped(
            f"Weighted F1, {NAMES[name]}, {epochs} epoch{'s' * (epochs > 1)}",
            np.column_stack([truth, logits.argmax(1)]),
            lambda rows: 100 * f1_score(rows[:, 0], rows[:, 1], average="weighted"),
        )

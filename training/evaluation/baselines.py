"""Measuring Table II's classifiers."""

import json
from collections.abc import Iterator
from pathlib import Path

from nlg_server.weights.source import DESCRIPTION
from personas.emotion import FEELINGS
from training.baselines import NAMES, pretrained, small
from training.corpora import Corpora
from training.errors import DataError
from training.evaluation.figures import Figure, weighted_f1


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
        measure = f"Weighted F1, {NAMES[name]}, {epochs} epoch{'s' * (epochs > 1)}"
        yield weighted_f1(measure, truth, logits.argmax(1).tolist())

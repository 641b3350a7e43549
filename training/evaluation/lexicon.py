"""How far a lexicon agrees with people's ratings."""

from collections.abc import Iterator

import numpy as np

from nlg_server.affect.lexicon import Lexicon
from training.errors import DataError
from training.evaluation.figures import Figure, bootstrapped


def agreement(lexicon: Lexicon, rated: Lexicon) -> Iterator[Figure]:
    """Correlate each axis with Warriner's, over the words that both hold."""
    shared = [word for word in lexicon.rows if word in rated.rows]
    if len(shared) < 3:
        raise DataError("The lexicon shares too few words with Warriner's to be compared with it.")
    ours, theirs = lexicon.table(shared), rated.table(shared)
    for axis, name in enumerate(("Valence", "Arousal", "Dominance")):
        pairs = np.column_stack([ours[:, axis], theirs[:, axis]])
        yield bootstrapped(f"{name}, Pearson's r with Warriner's", pairs, lambda rows: np.corrcoef(rows.T)[0, 1])

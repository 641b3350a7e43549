"""The decoders, by the names that a request uses. Each makes up to `count` hypotheses in one batch."""

from collections.abc import Callable

import numpy as np

from nlg_server.decoding.beams import beam, hamming_beam, sentence_affective_beam, word_affective_beam
from nlg_server.decoding.sampling import sample
from nlg_server.decoding.steps import Hypothesis, Stepper

Decoder = Callable[[Stepper, int, int, np.random.Generator], list[Hypothesis]]

DECODERS: dict[str, Decoder] = {
    "sample": sample,
    "beam": beam,
    "diverse-beam": hamming_beam,
    "affective-beam": sentence_affective_beam,
    "word-affective-beam": word_affective_beam,
}

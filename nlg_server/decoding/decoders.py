"""The decoders, by the names that a request uses. Each makes up to `count` hypotheses in one batch."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from nlg_server.decoding.beams import beam, hamming_beam, sentence_affective_beam, word_affective_beam
from nlg_server.decoding.sampling import Penalties, sample
from nlg_server.decoding.steps import Hypothesis, Stepper
from nlg_server.prompts.prompt import Prompt

Decoder = Callable[[Stepper, int, int, np.random.Generator], list[Hypothesis]]

DECODERS: dict[str, Decoder] = {
    "sample": sample,
    "beam": beam,
    "diverse-beam": hamming_beam,
    "affective-beam": sentence_affective_beam,
    "word-affective-beam": word_affective_beam,
}


def decoder_for(
    prompt: Prompt, is_whole: Callable[[Sequence[int]], bool] | None = None, penalties: Penalties | None = None
) -> Decoder:
    """Give the decoder that a prompt asks for. Sampling stops early if `is_whole` can tell it where a reply ends."""
    if prompt.decoder != "sample":
        return DECODERS[prompt.decoder]
    if is_whole and not prompt.rephrase:  # Few rewordings pass the filters, so each is waited for.
        return partial(
            sample, temperature=prompt.settings.temperature, is_whole=is_whole, hurried=True, penalties=penalties
        )
    return partial(sample, temperature=prompt.settings.temperature)

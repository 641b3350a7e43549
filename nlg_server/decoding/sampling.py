"""Sampling, the default decoder, and guidance: moving away from what the model would say with no emotion."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from nlg_server.decoding.steps import Hypothesis, Stepper
from nlg_server.probability import log_softmax
from nlg_server.settings import DEFAULTS

MAX_PUSH = 3.0
PLAUSIBLE = np.log(0.05)

Penalties = Callable[[Sequence[int]], Mapping[int, float]]
"""Gives the nats to take off some next tokens, from the tokens so far."""


def plausible(logprobs: np.ndarray) -> np.ndarray:
    """Rule out the tokens with under 5% of the top probability."""
    return np.where(logprobs >= logprobs.max(-1, keepdims=True) + PLAUSIBLE, logprobs, -np.inf)


def guide(with_emotion: np.ndarray, without: np.ndarray, intensity: float) -> np.ndarray:
    """Push the plausible tokens by their difference. Rare ones have the largest, and would be nonsense."""
    return log_softmax(plausible(with_emotion) + intensity * MAX_PUSH * (with_emotion - without))


ENOUGH = 3  # With this many finished, a hurried call gives the last one up, and saves the steps it takes alone.


def sample(
    model: Stepper,
    count: int,
    max_tokens: int,
    rng: np.random.Generator,
    is_whole: Callable[[Sequence[int]], bool] = lambda _: False,
    hurried: bool = False,
    temperature: float = DEFAULTS.temperature,
    penalties: Penalties | None = None,
) -> list[Hypothesis]:
    """Draw each token among the plausible ones. A hypothesis also ends where `is_whole` says so."""
    done: list[Hypothesis] = []
    step, rows, growing = model.start(), [0] * count, [Hypothesis()] * count
    for remaining in reversed(range(max_tokens)):
        scores = step.guided[rows]
        if penalties and step.shortlist is not None:
            by_row = zip(step.shortlist[rows].tolist(), (penalties(each.tokens) for each in growing), strict=True)
            scores = scores - [[nats.get(token, 0) for token in tokens] for tokens, nats in by_row]
        scores = plausible(scores) / temperature
        columns = (scores + rng.gumbel(size=scores.shape)).argmax(1).tolist()  # The same as drawing from the softmax.
        grown = [
            each.extended(step, row, column, model.end)
            for each, row, column in zip(growing, rows, columns, strict=True)
        ]
        grown = [each._replace(finished=each.finished or is_whole(each.tokens)) for each in grown]
        done += [each for each in grown if each.finished or not remaining]
        if len(done) == count or (hurried and len(done) == count - 1 >= ENOUGH):
            break
        states = [step.states[row] for row, each in zip(rows, grown, strict=True) if not each.finished]
        growing = [each for each in grown if not each.finished]
        step, rows = model.advance(states, [each.tokens[-1] for each in growing]), list(range(len(growing)))
    return done

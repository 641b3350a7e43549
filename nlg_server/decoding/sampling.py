"""The default decoder: sampling."""

import numpy as np

from nlg_server.decoding.guidance import plausible
from nlg_server.decoding.steps import Hypothesis, Step, Stepper
from nlg_server.probability import softmax

TEMPERATURE = 0.7


def sample(model: Stepper, count: int, max_tokens: int, rng: np.random.Generator) -> list[Hypothesis]:
    """Draw each token among the plausible ones."""
    done: list[Hypothesis] = []
    step, growing = model.start(), [(0, Hypothesis())] * count
    for remaining in reversed(range(max_tokens)):
        scores = plausible(step.guided)
        grown = [(row, each.extended(step, row, _draw(scores[row], rng), model.end)) for row, each in growing]
        done += [each for _, each in grown if each.finished or not remaining]
        if len(done) == count:
            break
        step, growing = _advance(model, step, grown)
    return done


def _draw(scores: np.ndarray, rng: np.random.Generator) -> int:
    allowed = np.flatnonzero(np.isfinite(scores))
    return int(rng.choice(allowed, p=softmax(scores[allowed].astype(np.float64) / TEMPERATURE)))


def _advance(
    model: Stepper, step: Step, grown: list[tuple[int, Hypothesis]]
) -> tuple[Step, list[tuple[int, Hypothesis]]]:
    """Feed the unfinished hypotheses their last tokens, and give each its row in the new step."""
    alive = [(row, each) for row, each in grown if not each.finished]
    step = model.advance([step.states[row] for row, _ in alive], [each.tokens[-1] for _, each in alive])
    return step, list(enumerate(each for _, each in alive))

"""The decoders. Each makes `count` hypotheses in one batch, and drops rows as they finish."""

from collections.abc import Callable

import numpy as np

from nlg_server.decoding.guidance import plausible
from nlg_server.decoding.steps import Hypothesis, Step, Stepper
from nlg_server.probability import softmax

TEMPERATURE = 0.7

Decoder = Callable[[Stepper, int, int, np.random.Generator], list[Hypothesis]]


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


def beam(model: Stepper, count: int, max_tokens: int, rng: np.random.Generator) -> list[Hypothesis]:
    """Keep the likeliest hypotheses at each length. A finished one keeps its place in the beam."""
    done: list[Hypothesis] = []
    step, growing = model.start(), [(0, Hypothesis())]
    for remaining in reversed(range(max_tokens)):
        totals = step.guided + np.array([[each.guided] for _, each in growing], np.float32)
        width = min(count - len(done), int(np.isfinite(totals).sum()))
        best = [divmod(int(index), totals.shape[1]) for index in np.argpartition(-totals, width - 1, None)[:width]]
        grown = [(row, growing[row][1].extended(step, row, token, model.end)) for row, token in best]
        done += [each for _, each in grown if each.finished or not remaining]
        if not remaining or all(each.finished for _, each in grown):
            break
        step, growing = _advance(model, step, grown)
    return sorted(done, key=lambda each: -each.guided / each.length)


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


DECODERS: dict[str, Decoder] = {"sample": sample, "beam": beam}

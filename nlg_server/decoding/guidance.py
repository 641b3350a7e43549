"""Emotion guidance: moving away from what the model would say with no emotion."""

import numpy as np

from nlg_server.probability import log_softmax

DEFAULT_INTENSITY = 0.7
MAX_PUSH = 3.0
PLAUSIBLE = np.log(0.05)


def plausible(logprobs: np.ndarray) -> np.ndarray:
    """Rule out the tokens with under 5% of the top probability."""
    return np.where(logprobs >= logprobs.max(-1, keepdims=True) + PLAUSIBLE, logprobs, -np.inf)


def guide(with_emotion: np.ndarray, without: np.ndarray, intensity: float) -> np.ndarray:
    """Push the plausible tokens by their difference. Rare ones have the largest, and would be nonsense."""
    return log_softmax(plausible(with_emotion) + intensity * MAX_PUSH * (with_emotion - without))

"""What the votes have taught, as the owner is shown it."""

from dataclasses import dataclass
from typing import Any

from mien.review.approval import ENOUGH
from nlg_server.emotion.policy import can_choose
from personas.emotion import Emotion

CLEAR = 0.6


@dataclass(frozen=True)
class Target:
    """A reply's emotion, and its weighted thumbs."""

    emotion: str
    up: float
    down: float

    @property
    def liking(self) -> float:
        """Estimate its approval, by the rule of succession."""
        return (self.up + 1) / (self.up + self.down + 2)

    @property
    def verdict(self) -> str:
        if self.up + self.down < ENOUGH:
            return "unsure"
        return "liked" if self.liking >= CLEAR else "disliked" if self.liking <= 1 - CLEAR else "mixed"


def learned(tallies: dict[str, Any]) -> dict[str, list[Target]]:
    """List the fitting targets that have votes, best first, for each emotion of the user's."""
    found = {}
    for felt, targets in sorted(tallies.items()):
        names = [name for name in targets if can_choose(Emotion(felt), Emotion(name))]
        if fitting := [Target(name, **targets[name]) for name in names]:
            found[felt] = sorted(fitting, key=lambda target: -target.liking)
    return found

"""Fitting a part of a prompt into its tokens."""

from collections.abc import Callable, Iterable


def within[T](items: Iterable[T], budget: int, count_tokens: Callable[[T], int]) -> list[T]:
    """Take items from the start while they fit."""
    taken = []
    for item in items:
        budget -= count_tokens(item) + 1
        if budget < 0:
            break
        taken.append(item)
    return taken

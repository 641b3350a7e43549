"""A key-value cache as a tree of tokens.

All tokens lie in one sequence, and a mask shows each its own ancestors only. So the candidates of a reply hold their
prompt once, a beam forks for free, and the next turn finds its history, the chosen reply included, already computed.
"""

from collections.abc import Callable
from collections.abc import Sequence as Items

import numpy as np

from nlg_server.engines.interface import Sequence

ROOT = -1
CHUNK = 256  # Tokens in one pass over a long prompt. It bounds the memory that activations take.
# Each step attends past the dropped candidates of earlier turns, but removing them costs a copy of the whole cache.
# So it is done between replies, and only a server that is never idle makes a request wait for it.
STALE_WHEN_IDLE, MAX_STALE = 128, 640
COPY_COST = 0.25  # Copying a token's keys and values, against computing them again.


class TokenTree:
    """A node is a token's slot in the cache."""

    def __init__(self, sequence: Sequence) -> None:
        self._sequence = sequence
        self._clear()

    def __len__(self) -> int:
        return len(self._paths)

    def match(self, tokens: Items[int], node: int = ROOT) -> list[int]:
        """Give the nodes of the longest start of `tokens` that is computed already."""
        nodes = []
        for token in tokens:
            if (node, token) not in self._children:
                break
            node = self._children[node, token]
            nodes.append(node)
        return nodes

    def keep_only(self, tokens: Items[int]) -> None:
        """Drop all but the computed start of `tokens`."""
        nodes = self.match(tokens)
        self._clear()
        self._sequence.keep(np.array(nodes, np.int64))
        for node, token in enumerate(tokens[: len(nodes)]):
            self._add(node - 1, token)

    def grow(self, branches: Items[tuple[int, Items[int]]]) -> tuple[list[int], np.ndarray]:
        """Hang tokens under each given node, and give each branch's last node and its next token's logits."""
        first, new, ends = len(self), [], []
        for node, tokens in branches:
            for place, token in enumerate(tokens, 1):
                known = self._children.get((node, token))
                # The logits of earlier passes are gone, so a branch's last token is computed again.
                if known is None or (place == len(tokens) and known < first):
                    known = self._add(node, token)
                    new.append(token)
                node = known
            ends.append(node)
        try:
            logits = {}
            for start in range(0, len(new), CHUNK):
                logits.update(self._compute(first + start, new[start : start + CHUNK], ends))
        except BaseException:
            self.keep_only([])  # The engine's cache no longer matches the tree.
            raise
        return ends, np.stack([logits[node] for node in ends])

    def _compute(self, first: int, tokens: list[int], ends: list[int]) -> dict[int, np.ndarray]:
        stop = first + len(tokens)
        mask = np.full((len(tokens), stop), -np.inf, np.float32)
        for row, path in zip(mask, self._paths[first:stop], strict=True):
            row[path] = 0
        positions = np.array([len(path) - 1 for path in self._paths[first:stop]], np.int64)
        wanted = sorted({node for node in ends if first <= node < stop}) or [first]
        logits = self._sequence.forward(np.array(tokens, np.int64), positions, mask, np.array(wanted, np.int64) - first)
        return dict(zip(wanted, logits, strict=True))

    def _add(self, parent: int, token: int) -> int:
        node = len(self._paths)
        self._children[parent, token] = node
        self._paths.append(np.array([node]) if parent == ROOT else np.append(self._paths[parent], node))
        return node

    def _clear(self) -> None:
        self._children: dict[tuple[int, int], int] = {}
        self._paths: list[np.ndarray] = []


class Forest:
    """A tree for each of the last few conversations."""

    def __init__(self, new_sequence: Callable[[], Sequence], size: int) -> None:
        # Each tree's last prompt, least recently used first.
        self._prompts: dict[TokenTree, Items[int]] = {TokenTree(new_sequence()): [] for _ in range(size)}

    def tree_for(self, prompt: Items[int]) -> TokenTree:
        """Give the tree whose conversation this continues, or else the least recently used."""
        known = {tree: len(tree.match(prompt)) for tree in self._prompts}
        # Channels with one persona share an opening, which is no reason to take over each other's tree.
        continued = [tree for tree, last in self._prompts.items() if 2 * known[tree] >= len(last)]
        tree = max(continued, key=known.__getitem__, default=next(iter(known)))
        if not continued or len(tree) - known[tree] > MAX_STALE:
            tree.keep_only(prompt if known[tree] > COPY_COST * len(tree) else [])
        del self._prompts[tree]
        self._prompts[tree] = prompt
        return tree

    def prune(self) -> None:
        """Cut the tree that was used last back to its prompt."""
        tree, prompt = next(reversed(self._prompts.items()))
        if len(tree) - len(prompt) > STALE_WHEN_IDLE:
            tree.keep_only(prompt)

"""The generator on a GPU: its cache, and the way to run it that needs nothing but torch."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import Protocol

import numpy as np
import torch

from nlg_server.engines import layout
from nlg_server.engines.gpu.graphs import Graphed, Tensors
from nlg_server.engines.interface import PAGE, Run, Scores
from nlg_server.engines.networks import CausalNetwork

TOKENS = (16, 32, 64, 128, 256, 512)  # The sizes of a pass that have graphs.


class Pass(Protocol):
    """A way to run the network on a cache. Zeros are padding, which is written to the cache's spare first page."""

    def examples(self) -> list[list[np.ndarray]]:
        """Give inputs of each shape that is worth a graph, the largest last."""

    def inputs(self, runs: Sequence[Run]) -> list[np.ndarray]:
        """Lay runs out as arrays."""

    def __call__(self, *inputs: torch.Tensor) -> Tensors:
        """Do all that a graph records. Nothing here may wait for a value on the device."""


PassKind = Callable[[CausalNetwork, torch.Tensor], Pass]


def page_bytes(network: CausalNetwork) -> int:
    """Give the size of one page of the cache."""
    return 2 * network.layers * int(np.prod(network.page_shape)) * network.head.weight.itemsize


class CachedModel:
    """A `LanguageModel` whose cache never moves, so that a graph can hold its address."""

    def __init__(self, network: CausalNetwork, pages: int, kind: PassKind, graphs: bool) -> None:
        cache = network.head.weight.new_zeros(2 * network.layers, 1 + pages, *network.page_shape)
        self.pages, self._pages, self._pass = pages, cache.unbind(1)[1:], kind(network, cache)
        self.on_gpu = cache.is_cuda
        self._graphed = Graphed(self._pass, cache.device, self._pass.examples() if graphs else ())

    def forward(self, runs: Sequence[Run]) -> Scores:
        rows = sum(len(run.branch.asked) for run in runs)
        return Scores(*(column[:rows] for column in self._graphed(*self._pass.inputs(runs))))

    def copy(self, source: int, target: int, tokens: int) -> None:
        with self._graphed.in_order():
            self._pages[target].copy_(self._pages[source])


class MaskedPass:
    """Transformers' own layers, with plain attention over a copy of the pages that the pass reads."""

    def __init__(self, network: CausalNetwork, cache: torch.Tensor) -> None:
        self._network, self._cache = network, cache

    def examples(self) -> list[list[np.ndarray]]:
        # With more pages, the kernels are long enough to hide their launches.
        return [
            [
                *(np.zeros(shape, np.int64) for shape in ((4, tokens), (3, rows), (2, pages))),
                *(np.zeros((tokens, width), bool) for width in (pages * PAGE, tokens)),
            ]
            for pages, tokens in product((16, 32, 64, 128), TOKENS)
            for rows in sorted({16, min(tokens, 64)})
        ]

    def inputs(self, runs: Sequence[Run]) -> list[np.ndarray]:
        (ids, positions, *rows), (read, visible, pages, slots) = layout.tokens_of(runs), layout.masked(runs)
        tokens = np.stack([ids, positions, 1 + pages, slots])
        cached = np.stack([1 + read, layout.page_starts(runs)])
        return [tokens, np.stack(rows), cached, *np.split(visible, [len(read) * PAGE], axis=1)]

    def __call__(self, *inputs: torch.Tensor) -> Tensors:
        (ids, positions, pages, slots), rows, (read, starts), old, new = inputs
        # Padding sees itself, since attending to nothing would give NaN.
        visible = torch.cat([old, new | torch.eye(len(new), dtype=torch.bool, device=new.device)], 1)
        tokens = [ids, positions, *rows]
        *scores, self._cache[:, pages, :, slots] = self._network(tokens, read, visible, self._cache, starts)
        return scores

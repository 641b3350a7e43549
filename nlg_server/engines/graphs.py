"""CUDA graphs: a pass of a small model is hundreds of short kernels, which take longer to launch than to run."""

import threading
from collections.abc import Callable, Sequence

import numpy as np
import torch

Tensors = Sequence[torch.Tensor]

_CAPTURING = threading.Lock()  # torch allows one capture at a time in a process.


def rounded_up(size: int, least: int) -> int:
    """Give a power of two, since each shape needs a graph of its own."""
    return max(least, 1 << (size - 1).bit_length())


def padded(array: np.ndarray, *shape: int, value: int = 0) -> np.ndarray:
    result = np.full(shape, value, array.dtype)
    result[tuple(map(slice, array.shape))] = array
    return result


class Graphed:
    """Calls a function through fixed input tensors, one set for each shape. It must be safe to run twice."""

    def __init__(self, function: Callable[..., Tensors], device: torch.device) -> None:
        self._function, self._device = function, device
        self._graphs: dict[tuple[tuple[int, ...], ...], tuple[Tensors, Callable[[], Tensors]]] = {}
        # The graphs share their working memory, so one's outputs are read before the next runs.
        self._pool = torch.cuda.graph_pool_handle() if device.type == "cuda" else None
        self._busy = threading.Lock()

    @torch.inference_mode()
    def __call__(self, *arrays: np.ndarray) -> list[np.ndarray]:
        shapes = tuple(each.shape for each in arrays)
        with self._busy:
            if shapes not in self._graphs:
                fixed = [torch.tensor(each, device=self._device) for each in arrays]
                self._graphs[shapes] = fixed, self._capture(fixed) if self._pool else lambda: self._function(*fixed)
            inputs, replay = self._graphs[shapes]
            for tensor, array in zip(inputs, arrays, strict=True):
                tensor.copy_(torch.from_numpy(array))
            return [output.cpu().numpy() for output in replay()]

    def _capture(self, inputs: Tensors) -> Callable[[], Tensors]:
        with _CAPTURING, torch.cuda.device(self._device):
            graph, stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()
            stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(stream):
                self._function(*inputs)  # A first run picks kernels and allocates, which a capture may not.
            with torch.cuda.graph(graph, self._pool, stream, capture_error_mode="thread_local"):
                outputs = self._function(*inputs)

        def replay() -> Tensors:
            with torch.cuda.device(self._device):
                graph.replay()
            return outputs

        return replay

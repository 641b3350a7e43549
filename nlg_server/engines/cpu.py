"""The CPU engine: OpenVINO, with int8 weights and activations."""

import mmap
import multiprocessing
import shutil
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import openvino as ov
from filelock import FileLock

from nlg_server.cache import cache_folder
from nlg_server.engines.interface import EncoderCall, Sequence
from nlg_server.errors import SetupError
from nlg_server.weights.source import Source

CONVERSION = 1  # Raise this with any change to what `convert` writes.
GRAPH = "model.xml"
PRECISION = {"INFERENCE_PRECISION_HINT": "f32", "KV_CACHE_PRECISION": "f16"}
# Activations share a scale within a group. Small groups are more exact, large ones faster.
DECODER_GROUP, ENCODER_GROUP = 128, 32
FIRST_BEAM = np.zeros(1, np.int32)

_MAPPED: list[mmap.mmap] = []  # Compiled models point into these files without owning them.


class CpuEngine:
    """Converts each model once, into the cache folder."""

    def __init__(self) -> None:
        self._core = ov.Core()

    def encoder(self, source: Source) -> EncoderCall:
        request = self._warm(source, ENCODER_GROUP, [np.full((1, 8), value) for value in (1, 1, 0)])
        busy = threading.Lock()

        def call(*inputs: np.ndarray) -> np.ndarray:
            with busy:
                return request.infer(inputs)[0]

        return call

    def decoder(self, source: Source) -> Callable[[], Sequence]:
        zeros = np.zeros((1, 8), np.int64)
        example: list[np.ndarray] = [zeros, zeros, np.zeros((1, 1, 8, 8), np.float32), zeros[0], FIRST_BEAM]
        model = self._warm(source, DECODER_GROUP, example).get_compiled_model()
        return lambda: _Sequence(model.create_infer_request())

    def _warm(self, source: Source, group: int, example: list[np.ndarray]) -> ov.InferRequest:
        """Compile a model and run it once, which copies its weights into the layout of this CPU's kernels."""
        graph = _converted(source)
        with graph.with_suffix(".bin").open("rb") as file:
            weights = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
        _MAPPED.append(weights)
        model = self._core.read_model(graph.read_bytes(), ov.Tensor(np.frombuffer(weights, np.uint8), True))
        settings = {**PRECISION, "DYNAMIC_QUANTIZATION_GROUP_SIZE": group, "ENABLE_CPU_PINNING": False}
        request = self._core.compile_model(model, "CPU", settings).create_infer_request()
        request.infer(example)
        if hasattr(mmap, "MADV_DONTNEED"):  # The file's pages would double the memory in use.
            weights.madvise(mmap.MADV_DONTNEED)
        return request


class _Sequence:
    def __init__(self, request: ov.InferRequest) -> None:
        self._request = request

    def forward(self, ids: np.ndarray, positions: np.ndarray, mask: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        return self._request.infer([ids[None], positions[None], mask[None, None], wanted, FIRST_BEAM])[0][0]

    def keep(self, slots: np.ndarray) -> None:
        if not len(slots):
            self._request.reset_state()
            return
        for state in self._request.query_state():
            state.state = ov.Tensor(state.state.data.take(slots, axis=2), shared_memory=True)


def _converted(source: Source) -> Path:
    """Give the converted model. A folder under its final name is whole, however a conversion was cut short."""
    version = f"{ov.__version__.partition('-')[0]}-{CONVERSION}"
    folder = cache_folder() / "openvino" / f"{source.name}-{source.digest()}-{version}"
    if not folder.exists():
        source.base.fetch()
        with FileLock(f"{folder}.lock"):
            if not folder.exists():
                _convert_apart(source, folder)
    return folder / GRAPH


def _convert_apart(source: Source, folder: Path) -> None:
    partial = Path(f"{folder}.partial")
    partial.mkdir(exist_ok=True)
    try:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            process.submit(_convert, source, partial / GRAPH).result()
    except Exception as error:
        shutil.rmtree(partial)
        cause = str(error).strip().rpartition("\n")[2][:200]
        raise SetupError(
            f"Can't convert {source.base.name} for the CPU ({cause}). "
            f"It needs 6 GB of free memory, and 3 GB of disk in {folder.parent}."
        ) from None
    partial.rename(folder)


def _convert(source: Source, target: Path) -> None:
    from nlg_server.engines.convert import convert

    convert(source, target)

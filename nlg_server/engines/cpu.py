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


class CpuEngine:
    """Converts each model once, into the cache folder."""

    def __init__(self) -> None:
        self._core = ov.Core()
        self._mapped: list[mmap.mmap] = []

    def encoder(self, source: Source) -> EncoderCall:
        request = self._compile(source, ENCODER_GROUP).create_infer_request()
        busy = threading.Lock()

        def call(*inputs: np.ndarray) -> np.ndarray:
            with busy:
                return request.infer(inputs)[0]

        return call

    def decoder(self, source: Source) -> Callable[[], Sequence]:
        model = self._compile(source, DECODER_GROUP)
        return lambda: _Sequence(model.create_infer_request())

    def _compile(self, source: Source, group: int) -> ov.CompiledModel:
        settings = {**PRECISION, "DYNAMIC_QUANTIZATION_GROUP_SIZE": group, "ENABLE_CPU_PINNING": False}
        return self._core.compile_model(_converted(source), "CPU", settings)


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

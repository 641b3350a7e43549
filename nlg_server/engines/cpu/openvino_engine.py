"""The engine for CPUs with AVX-512 VNNI: OpenVINO, with int8 weights and activations."""

import mmap
import threading
from collections.abc import Callable, Sequence

import numpy as np
import openvino as ov

from nlg_server.engines import layout
from nlg_server.engines.cpu.cache import PagedCache
from nlg_server.engines.cpu.converted import converted
from nlg_server.engines.cpu.onnx_engine import OnnxEngine
from nlg_server.engines.cpu.paged_attention import SETTINGS, with_paged_attention
from nlg_server.engines.interface import MIN_PAGES, Branch, EncoderCall, LanguageModel, Run, Scores
from nlg_server.weights.source import Source

GRAPH = "model.xml"
# Activations share a scale within a group. Small groups are more exact, large ones faster.
DECODER_GROUP, ENCODER_GROUP = 128, 32

_MAPPED: list[mmap.mmap] = []  # Compiled models point into these files without owning them.


class OpenVinoEngine:
    """Converts each model once, into the cache folder."""

    FORMAT = "openvino"

    def __init__(self, threads: int | None = None) -> None:
        self._core, self._threads = ov.Core(), threads
        if threads:
            self._core.set_property("CPU", {"INFERENCE_NUM_THREADS": threads})

    @classmethod
    def format_of(cls, source: Source) -> str:
        """Give the format that a model is converted to. One that paged attention can't run goes to the other engine."""
        return OnnxEngine.FORMAT if source.task == "generate" and source.base.config().caps_attention else cls.FORMAT

    def encoder(self, source: Source) -> EncoderCall:
        request, release = self._compile(source, ENCODER_GROUP)
        busy = threading.Lock()

        def call(*inputs: np.ndarray) -> np.ndarray:
            with busy:
                return request.infer(inputs)[0]

        call(*(np.full((1, 8), value) for value in (1, 1, 0)))
        release()
        return call

    def language_model(
        self, source: Source, cache_bytes: int | None = None, min_pages: int = MIN_PAGES
    ) -> LanguageModel:
        if self.format_of(source) != self.FORMAT:
            return OnnxEngine(self._threads).language_model(source, cache_bytes, min_pages)
        request, release = self._compile(source, DECODER_GROUP, paged=True)
        decoder = _LanguageModel(request, cache_bytes, min_pages)
        decoder.forward([Run(Branch([0] * 8), 0, [0])])
        release()
        return decoder

    def _compile(self, source: Source, group: int, paged: bool = False) -> tuple[ov.InferRequest, Callable[[], None]]:
        """Give a model, and what to call after its first run, which copies the weights into its kernels' layout."""
        graph = converted(source, self.FORMAT) / GRAPH
        with graph.with_suffix(".bin").open("rb") as file:
            weights = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
        _MAPPED.append(weights)
        model = self._core.read_model(graph.read_bytes(), ov.Tensor(np.frombuffer(weights, np.uint8), True))
        settings = {**SETTINGS, "DYNAMIC_QUANTIZATION_GROUP_SIZE": group}
        compiled = self._core.compile_model(with_paged_attention(model) if paged else model, "CPU", settings)

        def release() -> None:
            if hasattr(mmap, "MADV_DONTNEED"):  # The file's pages would double the memory in use.
                weights.madvise(mmap.MADV_DONTNEED)

        return compiled.create_infer_request(), release


class _LanguageModel(PagedCache):
    """The graph reads and writes the cache in place."""

    def __init__(self, request: ov.InferRequest, cache_bytes: int | None, min_pages: int) -> None:
        self._request = request
        ports = [port for port in request.model_inputs if len(port.partial_shape) == 4]
        page_shape = [size.get_length() for size in list(ports[0].partial_shape)[1:]]
        super().__init__(len(ports) // 2, page_shape, cache_bytes, min_pages)
        for port, layer in zip(ports, self._cache, strict=True):
            request.set_tensor(port, ov.Tensor(layer, shared_memory=True))

    def forward(self, runs: Sequence[Run]) -> Scores:
        return Scores(*self._request.infer([*layout.tokens_of(runs), *layout.paged(runs)]).to_tuple())

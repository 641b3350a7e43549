"""The engine for CPUs without AVX-512 VNNI, Arm's among them: ONNX Runtime, with integer products.

ONNX Runtime has no paged attention for CPUs, so a language model runs as stages, with attention between them.
"""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime as ort
import openvino as ov
from numpy._core._multiarray_umath import __cpu_features__

from nlg_server.engines import layout
from nlg_server.engines.cpu.cache import PagedCache
from nlg_server.engines.cpu.converted import converted
from nlg_server.engines.cpu.paged_attention import SETTINGS, attention_graph
from nlg_server.engines.interface import MIN_PAGES, PAGE, EncoderCall, LanguageModel, Run, Scores
from nlg_server.probability import softmax
from nlg_server.weights.source import Source

STAGE, ATTENTION = "stage-{:03}.onnx", "attention.json"

ort.disable_telemetry_events()


class OnnxEngine:
    """Converts each model once, into the cache folder."""

    FORMAT = "onnx"

    def __init__(self, threads: int | None = None, avx2: bool = __cpu_features__.get("AVX2", False)) -> None:
        self._threads, self._avx2 = threads, avx2

    @classmethod
    def format_of(cls, source: Source) -> str:
        """Give the format that a model is converted to."""
        return cls.FORMAT

    def encoder(self, source: Source) -> EncoderCall:
        stage = _Stage(converted(source, self.FORMAT) / STAGE.format(0), self._threads)
        return lambda *inputs: stage(dict(zip(("ids", "present", "types"), inputs, strict=True)))[0]

    def language_model(
        self, source: Source, cache_bytes: int | None = None, min_pages: int = MIN_PAGES
    ) -> LanguageModel:
        folder = converted(source, self.FORMAT)
        kind = _WithPagedAttention if self._avx2 and not source.base.config().caps_attention else _LanguageModel
        return kind(folder, cache_bytes, min_pages, self._threads)


class _Stage:
    """One graph. It reads its inputs from the values so far, and adds its outputs to them."""

    def __init__(self, path: Path, threads: int | None) -> None:
        options = ort.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = threads or 0, 3
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False  # Each stage would keep memory of its own.
        # By default a thread spins for far longer, which is many times slower when anything else wants its core.
        options.add_session_config_entry("session.intra_op.spin_duration_us", "200")
        self._session = ort.InferenceSession(path, options)
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._outputs = [each.name for each in self._session.get_outputs()]

    def __call__(self, values: dict[str, np.ndarray]) -> list[np.ndarray]:
        outputs = self._session.run(self._outputs, {name: values[name] for name in self._inputs})
        values.update(zip(self._outputs, outputs, strict=True))
        return outputs


class _LanguageModel(PagedCache):
    """Attends in numpy, over all the pages that a pass reads."""

    def __init__(self, folder: Path, cache_bytes: int | None, min_pages: int, threads: int | None) -> None:
        self._model = json.loads((folder / ATTENTION).read_bytes())
        *self._stages, self._last = (_Stage(path, threads) for path in sorted(folder.glob("*.onnx")))
        self._windows = self._model.get("windows") or [0] * len(self._stages)
        super().__init__(len(self._stages), self._model["page_shape"], cache_bytes, min_pages)

    def forward(self, runs: Sequence[Run]) -> Scores:
        values, where = dict(zip(self._model["tokens"], layout.tokens_of(runs), strict=True)), self._where(runs)
        for layer, (stage, name) in enumerate(zip(self._stages, self._model["attended"], strict=True)):
            values[name] = self._attend(layer, stage(values)[:3], where)
        return Scores(*self._last(values))

    def _where(self, runs: Sequence[Run]) -> Sequence[np.ndarray]:
        positions, slots = layout.tokens_of(runs).positions, layout.page_starts(runs)[:, None] + np.arange(PAGE)
        return *layout.masked(runs), positions[:, None] - np.append(slots, positions)

    def _attend(self, layer: int, new: list[np.ndarray], where: Sequence[np.ndarray]) -> np.ndarray:
        (read, visible, pages, slots, distances), (heads, _, size) = where, self._model["page_shape"]
        query, *states = (each.reshape(len(slots), heads, -1, size) for each in new)
        seen = []
        for cache, state in zip(self._cache[2 * layer : 2 * layer + 2], states, strict=True):
            old = cache[read].swapaxes(0, 1).reshape(heads, 1, len(read) * PAGE, size)
            seen.append(np.concatenate([old, state.transpose(1, 2, 0, 3)], 2, dtype=np.float32))
            cache[pages, :, slots] = state[:, :, 0]
        scores = query.transpose(1, 2, 0, 3) @ seen[0].swapaxes(2, 3) * np.float32(self._model["scale"])
        if cap := self._model.get("cap"):
            scores = np.tanh(scores / cap) * cap
        if window := self._windows[layer]:
            visible = visible & (distances < window)
        return (softmax(np.where(visible, scores, -np.inf)) @ seen[1]).transpose(2, 0, 1, 3).reshape(len(slots), -1)


class _WithPagedAttention(_LanguageModel):
    """Attends with OpenVINO's kernel, in which each row reads only its own pages."""

    def __init__(self, folder: Path, cache_bytes: int | None, min_pages: int, threads: int | None) -> None:
        super().__init__(folder, cache_bytes, min_pages, threads)
        self._requests = {}
        for window in set(self._windows):
            graph = attention_graph(self._model["query_heads"], self._model["page_shape"], self._model["scale"], window)
            compiled = ov.Core().compile_model(graph, "CPU", {**SETTINGS, "INFERENCE_NUM_THREADS": threads or 0})
            self._requests[window] = compiled.create_infer_request()
        self._tensors = [ov.Tensor(each, shared_memory=True) for each in self._cache]

    def _where(self, runs: Sequence[Run]) -> Sequence[np.ndarray]:
        for index, array in enumerate(where := layout.paged(runs), 3):
            for request in self._requests.values():
                request.set_input_tensor(index, ov.Tensor(array))
        return where

    def _attend(self, layer: int, new: list[np.ndarray], where: Sequence[np.ndarray]) -> np.ndarray:
        tensors = [*(ov.Tensor(each, shared_memory=True) for each in new), *self._tensors[2 * layer : 2 * layer + 2]]
        request = self._requests[self._windows[layer]]
        request.set_input_tensors(dict(zip((0, 1, 2, 8, 9), tensors, strict=True)))
        return request.infer(share_outputs=True)[0]  # The next stage is done with it before the next call.

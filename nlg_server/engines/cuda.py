"""The CUDA engine. It runs on any torch device, which is how its logic is tested without a GPU."""

import gc
import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import pairwise
from pathlib import Path

import torch

from nlg_server.engines.gpu import cards
from nlg_server.engines.gpu.decoding import CachedModel, MaskedPass, page_bytes
from nlg_server.engines.gpu.encoding import MergingEncoder
from nlg_server.engines.gpu.fused import FusedPass, can_fuse, join_projections
from nlg_server.engines.gpu.self_test import encoder_test, language_model_test
from nlg_server.engines.interface import MIN_PAGES, EncoderCall, Engine, LanguageModel
from nlg_server.engines.networks import CausalNetwork, EncoderNetwork, load_model
from nlg_server.errors import DeviceError, first_line
from nlg_server.room import gigabytes
from nlg_server.weights.source import Source

CACHE_SHARE, MAX_CACHE_BYTES = 0.25, 8 * 2**30  # Of the memory that the generator leaves free.
WORKING_BYTES = 2**28  # For a network's passes.
FUSED, GRAPHS, EAGER = "with fused kernels", "with CUDA graphs", "in eager mode"

log = logging.getLogger(__name__)


class TorchEngine:
    """Runs each network in the fastest way that passes a self-test. One that the device can't run goes to `spare`."""

    def __init__(
        self,
        device: str,
        dtype: torch.dtype | None = None,
        spare: Callable[[], Engine] | None = None,
        ways: Sequence[str] = (),
    ) -> None:
        self._device, self._spare = torch.device(device), spare
        self._on_gpu, self._index = self._device.type == "cuda", self._device.index or 0
        native = cards.half_precision(self._index) if self._on_gpu else torch.bfloat16
        self._dtype = dtype or native
        # Triton supports the cards that have bf16.
        self._ways = ways or ([*[FUSED] * (native == torch.bfloat16), GRAPHS, EAGER] if self._on_gpu else [EAGER])
        self._unfused = [GRAPHS if way == FUSED else way for way in self._ways]
        torch.backends.cuda.enable_cudnn_sdp(False)  # It compiles a plan for each new shape.

    def encoder(self, source: Source) -> EncoderCall:
        return self._load(source, partial(self._encoder, source), lambda spare: spare.encoder(source))

    def language_model(
        self, source: Source, cache_bytes: int | None = None, min_pages: int = MIN_PAGES
    ) -> LanguageModel:
        load = partial(self._language_model, source, cache_bytes, min_pages)
        return self._load(source, load, lambda spare: spare.language_model(source, cache_bytes, min_pages))

    def _encoder(self, source: Source) -> EncoderCall:
        """Compute in fp32, so that the texts which share a pass can't move a score across a threshold."""
        network = EncoderNetwork(load_model(source, torch.float32))
        test = encoder_test(network)
        if self._on_gpu:  # The table of words is most of a multilingual model, and is only looked up.
            network.model.get_input_embeddings().half().register_forward_hook(lambda _, __, rows: rows.float())
        self._require_room(sum(weight.nbytes for weight in network.parameters()))
        network.to(self._device)
        ways = {way: partial(MergingEncoder, network, way == GRAPHS) for way in self._unfused}
        return self._first_that_passes(source, ways, test)

    def _language_model(self, source: Source, cache_bytes: int | None, min_pages: int) -> LanguageModel:
        weights = source.base.parameters() * self._dtype.itemsize
        left = self._require_room(weights)
        model = load_model(source, self._dtype)
        if fused := FUSED in self._ways and can_fuse(model):
            join_projections(model, self._device)
        test = language_model_test(model.to(self._device))
        network = CausalNetwork(model)
        pages = max(min_pages, (cache_bytes or min(int(CACHE_SHARE * left), MAX_CACHE_BYTES)) // page_bytes(network))
        if self._on_gpu and (cache := pages * page_bytes(network)) > left:
            advice = f" Lower {'MIEN_CACHE_GIB' if pages > min_pages else '--context'}." * (pages > MIN_PAGES)
            raise DeviceError(f"{_too_big(weights + cache, weights + left)}{advice}")
        ways = {
            way: partial(CachedModel, network, pages, FusedPass if way == FUSED else MaskedPass, way != EAGER)
            for way in (self._ways if fused else self._unfused)
        }
        return self._first_that_passes(source, ways, test)

    def _require_room(self, weights: int) -> int:
        """Refuse weights that don't fit, and give the bytes that they will leave."""
        if not self._on_gpu:
            return 0
        if (free := cards.free_bytes(self._index) - WORKING_BYTES) < weights:
            raise DeviceError(_too_big(weights, free))
        return free - weights

    def _first_that_passes[T](
        self, source: Source, ways: Mapping[str, Callable[[], T]], test: Callable[[T], None]
    ) -> T:
        def tested(way: str) -> T:
            test(network := ways[way]())
            return network

        for way, slower in pairwise(ways):
            try:
                return tested(way)
            except Exception as error:  # Drivers, compilers and torch raise all kinds.
                message = "%s can't run %s on %s, so it is tried %s, which is slower. %s"
                log.warning(message, _name(source), way, self._device, slower, first_line(error))
            self._release()
        return tested([*ways][-1])

    def _load[T](self, source: Source, here: Callable[[], T], elsewhere: Callable[[Engine], T]) -> T:
        self._release()
        try:
            network = here()
        except (DeviceError, RuntimeError) as error:
            problem = f"{_name(source)} can't run on {self._device}. {first_line(error).rstrip('.')}."
        else:
            self._release()
            return network
        self._release()
        if not self._spare:
            raise DeviceError(f"{problem} --device cpu does without the GPU.")
        log.warning("%s It runs on the CPU instead.", problem)
        return elsewhere(self._spare())

    def _release(self) -> None:
        """Give the card back what is no longer used."""
        if self._on_gpu:
            gc.collect()
            with suppress(RuntimeError):  # After some faults, the card refuses every call.
                torch.cuda.empty_cache()


def _name(source: Source) -> str:
    return Path(source.base.name).name


def _too_big(needed: int, free: int) -> str:
    return f"It needs {gigabytes(needed + WORKING_BYTES)}, and the card has {gigabytes(free + WORKING_BYTES)} free."

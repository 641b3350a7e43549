"""The CUDA engine: torch, in bf16. It runs on any torch device, which is how its logic is tested without a GPU."""

from collections.abc import Callable

import numpy as np
import torch

from nlg_server.engines.interface import EncoderCall, Sequence
from nlg_server.engines.networks import DecoderNetwork, EncoderNetwork, load_model
from nlg_server.weights.source import Source


class TorchEngine:
    """The small encoders stay in fp32, since the guards compare their outputs with thresholds."""

    def __init__(self, device: str, dtype: torch.dtype = torch.bfloat16) -> None:
        self._device, self._dtype = torch.device(device), dtype

    def encoder(self, source: Source) -> EncoderCall:
        network = EncoderNetwork(load_model(source, torch.float32)).to(self._device)

        @torch.inference_mode()
        def call(*inputs: np.ndarray) -> np.ndarray:
            return network(*(torch.tensor(each, device=self._device) for each in inputs)).cpu().numpy()

        return call

    def decoder(self, source: Source) -> Callable[[], Sequence]:
        network = DecoderNetwork(load_model(source, self._dtype)).to(self._device)
        return lambda: _Sequence(network)


class _Sequence:
    def __init__(self, network: DecoderNetwork) -> None:
        self._network = network
        self._past = network.blank_past(0)
        self._device, self._dtype = self._past[0].device, self._past[0].dtype

    @torch.inference_mode()
    def forward(self, ids: np.ndarray, positions: np.ndarray, mask: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        on_device = (torch.tensor(each, device=self._device) for each in (ids[None], positions[None], wanted))
        tokens, places, scored = on_device
        additive = torch.tensor(mask[None, None], device=self._device, dtype=self._dtype)
        logits, *self._past = self._network(tokens, places, additive, scored, self._past)
        return logits[0].float().cpu().numpy()

    @torch.inference_mode()
    def keep(self, slots: np.ndarray) -> None:
        kept = torch.tensor(slots, device=self._device)
        self._past = [tensor.index_select(2, kept) for tensor in self._past]

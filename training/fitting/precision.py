"""Training on a CPU without bf16, where emulating it would be many times slower than fp32.

With AVX2, the large frozen matrices become 8-bit integers, quantised as the ONNX engine's are. That is faster again,
and takes half of the memory of fp32.
"""

import math
from typing import Any

import torch
from peft.tuners.lora import Linear as LoraLinear

from nlg_server.engines.cpu.integer_layers import BLOCK, LIMIT, WEIGHT_LIMIT, ZERO, hadamard, quantised

LARGE = 2**22  # In a smaller matrix, quantising the input costs about what the product saves.


def has_bf16(device: str) -> bool:
    """Tell whether a device multiplies in bf16."""
    return device != "cpu" or torch.cpu._is_avx512_bf16_supported()


def without_bf16(model: torch.nn.Module) -> None:
    """Make a model with an adapter fp32, but for its large frozen matrices."""
    for layer in list(model.modules()) if torch.cpu._is_avx2_supported() else ():
        if isinstance(layer, LoraLinear) and layer.base_layer.weight.numel() >= LARGE:
            layer.base_layer = IntegerLinear(layer.base_layer)
    model.float()


class IntegerLinear(torch.nn.Module):
    """A frozen linear layer. Its gradient is an integer product too, with a transposed copy of the matrix."""

    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__()
        self.ahead, self.back, self.bias = _Matrix(layer.weight), _Matrix(layer.weight.T), layer.bias

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        products = _Product.apply(inputs, self)
        return products if self.bias is None else products + self.bias


class _Matrix:
    def __init__(self, weight: torch.Tensor) -> None:
        self._rotation = hadamard(math.gcd(weight.shape[1], BLOCK))
        codes, scales = quantised(self._rotated(weight.detach().float()), WEIGHT_LIMIT)
        self._weight = (
            torch.ops.onednn.qlinear_prepack(codes, None),
            scales[:, 0],
            torch.zeros(len(codes), dtype=torch.long),
        )

    def times(self, inputs: torch.Tensor) -> torch.Tensor:
        rotated = self._rotated(inputs.flatten(0, -2))
        steps = rotated.abs().amax(1, keepdim=True).clamp(min=1e-20) / LIMIT
        codes = rotated.div_(steps).add_(ZERO + 0.5).to(torch.uint8)
        no_more: tuple[object, ...] = (
            None,
            1.0,
            0,
            torch.float32,
            "none",
            [],
            "",
        )  # No bias, output scale or activation.
        products = torch.ops.onednn.qlinear_pointwise(codes, 1.0, ZERO, *self._weight, *no_more)
        return products.mul_(steps).unflatten(0, inputs.shape[:-1])

    def _rotated(self, rows: torch.Tensor) -> torch.Tensor:
        return (rows.reshape(-1, len(self._rotation)) @ self._rotation).reshape(rows.shape)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: torch.Tensor, layer: IntegerLinear) -> torch.Tensor:
        context.layer = layer
        return layer.ahead.times(inputs)

    @staticmethod
    def backward(context: Any, *gradients: torch.Tensor) -> tuple[torch.Tensor, None]:
        return context.layer.back.times(gradients[0]), None

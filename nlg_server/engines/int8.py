"""Int8 weights: torch layers that hold them, and the OpenVINO operations that they become.

The layers only stand in during tracing, which needs their shapes and not their results. So no matrix is ever expanded.
"""

from typing import Any

import numpy as np
import openvino.opset13 as ops
import torch
from openvino.frontend.pytorch import ConversionExtension, ModuleExtension


class _Matrix(torch.nn.Module):
    """Codes from 0 to 255, with a scale and a zero point for each row."""

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor | None = None) -> None:
        super().__init__()
        low, high = weight.amin(1, True).float().clamp(max=0), weight.amax(1, True).float().clamp(min=0)
        scale = ((high - low) / 255).clamp(min=1e-10)
        zero = (-low / scale).round()
        codes = torch.empty(weight.shape, dtype=torch.uint8)
        for out, rows, step, shift in zip(*(each.split(128) for each in (codes, weight, scale, zero)), strict=True):
            out.copy_((rows / step).add_(shift).round_().clamp_(0, 255))
        self.codes, self.zero, self.scale = map(torch.nn.Buffer, (codes, zero.to(torch.uint8), scale))
        self.bias = bias
        self.rows, self.columns = weight.shape


class _Linear(_Matrix):
    def forward(self, inputs: torch.Tensor, *_: torch.Tensor) -> torch.Tensor:
        return torch.zeros(*inputs.shape[:-1], self.rows)


class _Embedding(_Matrix):
    def forward(self, ids: torch.Tensor, *_: torch.Tensor) -> torch.Tensor:
        return torch.zeros(*ids.shape, self.columns)


def quantise(model: torch.nn.Module, name: str) -> None:
    """Swap the named layer for its stand-in, if it has a matrix."""
    layer = model.get_submodule(name)
    if isinstance(layer, torch.nn.Linear):
        model.set_submodule(name, _Linear(layer.weight, layer.bias))
    elif isinstance(layer, torch.nn.Embedding):
        model.set_submodule(name, _Embedding(layer.weight))


def extensions() -> list[Any]:
    """Tell OpenVINO's converter what the stand-ins mean."""
    return [
        ModuleExtension(_Linear, "mien::linear", convert=_record),
        ModuleExtension(_Embedding, "mien::embedding", convert=_record),
        ConversionExtension(
            "mien::linear", lambda node: ops.matmul(node.get_input(0), _matrix(node), False, True).outputs()
        ),
        ConversionExtension("mien::embedding", lambda node: ops.gather(_matrix(node), node.get_input(0), 0).outputs()),
    ]


def _record(layer: _Matrix, operation: Any, inputs: torch.Tensor) -> torch.Tensor:
    output = operation(inputs, layer.codes, layer.zero, layer.scale)
    return output if layer.bias is None else output + layer.bias


def _matrix(node: Any) -> Any:
    """Write the expansion in the form that the CPU plugin recognises, and leaves compressed."""
    codes, zero = (ops.convert(node.get_input(index), np.float32) for index in (1, 2))
    return ops.multiply(ops.subtract(codes, zero), node.get_input(3))

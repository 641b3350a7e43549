"""Torch layers that export to ONNX as integer products.

Three things keep 8 bits exact enough, with no calibration. Each token has a scale of its own. A rotation spreads the
few very large features over their neighbours, and the weights are rotated to match. And weights have 7 bits, since
without VNNI two products are summed in 16.
"""

import math
from functools import cache

import torch

BLOCK = 64
WEIGHT_LIMIT, LIMIT, ZERO = 63, 127, 128


def with_integer_layers[M: torch.nn.Module](model: M) -> M:
    """Swap each matrix for an integer one, and make the other weights fp32."""
    for name in [name for name, _ in model.named_modules()]:
        layer = model.get_submodule(name)
        if isinstance(layer, torch.nn.Embedding):
            model.set_submodule(name, _Embedding(layer))
        elif isinstance(layer, torch.nn.Linear) and layer.out_features >= BLOCK:  # A classifier's head stays exact.
            model.set_submodule(name, _Linear(layer))
    return model.float()


class _Linear(torch.nn.Module):
    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__()
        self.rotation = hadamard(math.gcd(layer.in_features, BLOCK))
        parts = (quantised(self._rotated(rows.float()), WEIGHT_LIMIT) for rows in layer.weight.split(1024))
        codes, scales = map(torch.cat, zip(*parts, strict=True))
        self.codes, self.scales = torch.nn.Buffer(codes.T.contiguous()), torch.nn.Buffer(scales[:, 0])
        self.bias = layer.bias

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        rotated = self._rotated(inputs)
        largest = rotated.abs().amax(-1, keepdim=True) + 1e-20
        step, zero = torch.tensor(1 / LIMIT), torch.tensor(ZERO, dtype=torch.uint8)
        operation = torch.onnx.ops.symbolic
        codes = operation("::QuantizeLinear", [rotated / largest, step, zero], dtype=torch.uint8, shape=inputs.shape)
        products = operation(
            "com.microsoft::MatMulIntegerToFloat",
            [codes, self.codes, step, self.scales, zero],
            dtype=torch.float32,
            shape=(*inputs.shape[:-1], len(self.scales)),
            version=1,
        )
        return products * largest if self.bias is None else products * largest + self.bias

    def _rotated(self, rows: torch.Tensor) -> torch.Tensor:
        return (rows.reshape(-1, len(self.rotation)) @ self.rotation).reshape(rows.shape)


class _Embedding(torch.nn.Module):
    def __init__(self, layer: torch.nn.Embedding) -> None:
        super().__init__()
        scale = float(getattr(layer, "embed_scale", 1))  # Gemma's.
        parts = (quantised(rows.float() * scale, LIMIT) for rows in layer.weight.split(1024))
        self.codes, self.scales = (torch.nn.Buffer(torch.cat(each)) for each in zip(*parts, strict=True))

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        embed = torch.nn.functional.embedding
        return embed(ids, self.codes).float() * embed(ids, self.scales)


def quantised(rows: torch.Tensor, limit: int) -> tuple[torch.Tensor, torch.Tensor]:
    """Give integers up to a limit, and a scale for each row."""
    scales = (rows.abs().amax(1, keepdim=True) / limit).clamp(min=1e-20)
    return (rows / scales).round().to(torch.int8), scales


@cache  # Layers that read the same input then share its rotation too.
def hadamard(size: int) -> torch.Tensor:
    """Give the rotation that mixes each of `size` features equally into all."""
    matrix = torch.ones(1, 1)
    while len(matrix) < size:
        matrix = torch.kron(matrix, torch.tensor([[1.0, 1.0], [1.0, -1.0]]))
    return matrix / math.sqrt(size)

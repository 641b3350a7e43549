"""The fast way to run a Llama-like generator: nine kernels a layer, and attention that reads the cache in place."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch.nn.functional import linear, rms_norm

from nlg_server.engines import layout
from nlg_server.engines.gpu.decoding import TOKENS
from nlg_server.engines.gpu.graphs import Tensors
from nlg_server.engines.interface import MIN_PAGES, Run
from nlg_server.engines.networks import CausalNetwork, scores_of

ARCHITECTURES = ("llama", "smollm3", "granite", "mistral", "ministral", "qwen2", "qwen3")


def can_fuse(model: Any) -> bool:
    """Tell whether `FusedPass` computes what this model's layers do."""
    if model.config.model_type not in ARCHITECTURES or model.config.hidden_act != "silu":
        return False
    attention, mlp = model.model.layers[0].self_attn, model.model.layers[0].mlp
    return attention.o_proj.bias is None and mlp.down_proj.bias is None and attention.head_dim in (32, 64, 128)


def join_projections(model: Any, device: torch.device) -> None:
    """Move the matrices that take the same input to the device as one. Their modules keep views of it."""
    for layer in model.model.layers:
        attention, mlp = layer.self_attn, layer.mlp
        attention.joined = _joined([attention.q_proj, attention.k_proj, attention.v_proj], device)
        mlp.joined = _joined([mlp.gate_proj, mlp.up_proj], device)


def _joined(projections: list[torch.nn.Linear], device: torch.device) -> Tensors:
    weight = torch.cat([each.weight for each in projections]).to(device)
    for each, view in zip(projections, weight.split([each.out_features for each in projections]), strict=True):
        each.weight = torch.nn.Parameter(view, requires_grad=False)
    if projections[0].bias is None:
        return [weight]
    return [weight, torch.cat([each.bias for each in projections]).to(device)]


class FusedPass:
    """A `Pass` for a network that has been through `join_projections`."""

    def __init__(self, network: CausalNetwork, cache: torch.Tensor) -> None:
        from nlg_server.engines.gpu import kernels  # Only torch for Linux brings Triton.

        self._network, self._kernels, self._cache = network, kernels, cache.split(2)

    def examples(self) -> list[list[np.ndarray]]:
        return [
            [np.zeros(shape, np.int64) for shape in ((tokens, 4), (3, rows), min(tokens, 128) * MIN_PAGES)]
            for tokens in TOKENS
            for rows in TOKENS
            if rows <= tokens
        ]

    def inputs(self, runs: Sequence[Run]) -> list[np.ndarray]:
        ids, positions, *rows = layout.tokens_of(runs)
        table, starts, tiles, tile = [-1], list[int](), list[int](), self._kernels.TILE
        for branch, _, pages in runs:
            count = len(branch.tokens)
            starts += [len(table)] * count
            tiles += [0 if index % tile else min(tile, count - index) for index in range(count)]
            table += pages
        return [np.stack([ids, positions, starts, tiles], 1), np.stack(rows), 1 + np.array(table, np.int64)]

    def __call__(self, *inputs: torch.Tensor) -> Tensors:
        (tokens, (wanted, leaders, asked), table), body = inputs, self._network.body
        hidden = self._network.embedded(tokens[:, 0])
        rotation = [each.contiguous() for each in body.rotary_emb(hidden, tokens[None, :, 1])]
        unrotated = [
            torch.ones_like(rotation[0]),
            torch.zeros_like(rotation[1]),
        ]  # For every fourth of SmolLM3's layers.
        for number, (layer, cache) in enumerate(zip(body.layers, self._cache, strict=True)):
            if number == len(body.layers) // 2:
                middle = hidden.index_select(0, wanted)
            attention, mlp = layer.self_attn, layer.mlp
            mixed = linear(_normed(hidden, layer.input_layernorm), *attention.joined)
            if hasattr(attention, "q_norm"):
                parts = mixed.split([each.out_features for each in (attention.q_proj, *[attention.k_proj] * 2)], 1)
                for part, norm in zip(parts, (attention.q_norm, attention.k_norm), strict=False):
                    part.copy_(_normed(part.unflatten(1, (-1, attention.head_dim)), norm).flatten(1))
            turn, window = (
                rotation if getattr(attention, "use_rope", True) else unrotated,
                self._network.windows[number],
            )
            attended = self._kernels.attention(mixed, turn, tokens, table, cache, attention.scaling, window)
            share = getattr(layer, "residual_multiplier", 1)  # Granite's.
            hidden.addmm_(attended, attention.o_proj.weight.T, alpha=share)
            gated = self._kernels.gated(linear(_normed(hidden, layer.post_attention_layernorm), *mlp.joined))
            hidden.addmm_(gated, mlp.down_proj.weight.T, alpha=share)
        logits = self._network.logits(_normed(hidden.index_select(0, wanted), body.norm))
        return scores_of(logits, middle, leaders, asked)


def _normed(hidden: torch.Tensor, norm: Any) -> torch.Tensor:
    return rms_norm(hidden, norm.weight.shape, norm.weight, norm.variance_epsilon)

"""Converting a model to OpenVINO with int8 weights."""

import json
from pathlib import Path
from typing import Any

import nncf
import openvino as ov
import torch
from torch.nn.utils.parametrize import register_parametrization
from torch.utils._pytree import tree_structure, tree_unflatten

from nlg_server.engines import layout
from nlg_server.engines.cpu.openvino_engine import GRAPH
from nlg_server.engines.cpu.paged_attention import WINDOWS
from nlg_server.engines.interface import Branch, Run
from nlg_server.engines.networks import CausalNetwork, EncoderNetwork


def export_encoder(network: EncoderNetwork, folder: Path) -> None:
    """Write an encoder's graph, and its weights beside it."""
    ids = torch.full((2, 7), 5)
    _save(_exported(network, (ids, torch.ones_like(ids), torch.zeros_like(ids)), [[-1, -1]] * 3), folder)


def export_language_model(network: CausalNetwork, folder: Path) -> None:
    """Write a language model's graph, with masked attention, and its weights beside it."""
    runs = [Run(Branch([5, 6, 7]), 40, [0, 1]), Run(Branch([8, 9]), 0, [2])]
    tokens, where = layout.tokens_of(runs), layout.masked(runs)[:2]
    cache = tuple(torch.zeros(4, *network.page_shape) for _ in range(2 * network.layers))
    example = (tuple(map(torch.tensor, tokens)), *map(torch.tensor, where), cache)
    shapes = [[-1] * each.ndim for each in (*tokens, *where)] + [[-1, *network.page_shape]] * len(cache)
    graph = _exported(network, example, shapes)
    if any(network.windows):
        graph.set_rt_info(json.dumps(network.windows), WINDOWS)
    _save(graph, folder)


def _exported(network: torch.nn.Module, example: tuple[Any, ...], shapes: list[list[int]]) -> ov.Model:
    """Export with fp32 activations. The matrices keep their type, since bf16 takes half the memory."""
    for module in list(network.modules()):
        for name, _ in list(module.named_parameters(recurse=False)):
            register_parametrization(module, name, _AsFloat(), unsafe=True)
    free = [{axis: torch.export.Dim.DYNAMIC for axis, size in enumerate(shape) if size < 0} for shape in shapes]
    program = torch.export.export(network, example, dynamic_shapes=tree_unflatten(free, tree_structure(example)))
    graph = ov.convert_model(program)
    graph.reshape({index: ov.PartialShape(shape) for index, shape in enumerate(shapes)})
    return graph


class _AsFloat(torch.nn.Module):
    def forward(self, weight: torch.Tensor) -> torch.Tensor:
        return weight.float()


def _save(graph: ov.Model, folder: Path) -> None:
    nncf.disable_logging()
    graph = nncf.compress_weights(graph, mode=nncf.CompressWeightsMode.INT8_ASYM)
    ov.save_model(graph, folder / GRAPH, compress_to_fp16=False)

"""Converting a model to ONNX, with integer products. A language model is cut into stages, at each attention."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import onnx_ir as ir
import torch

from nlg_server.engines import layout
from nlg_server.engines.cpu.integer_layers import with_integer_layers
from nlg_server.engines.cpu.onnx_engine import ATTENTION, STAGE
from nlg_server.engines.interface import Branch, Run
from nlg_server.engines.networks import CausalNetwork, EncoderNetwork

FREE = torch.export.Dim.DYNAMIC


def export_encoder(network: EncoderNetwork, folder: Path) -> None:
    """Write the one graph of an encoder."""
    ids = torch.full((2, 7), 5)
    example = (ids, torch.ones_like(ids), torch.zeros_like(ids))
    _save(_exported(network, example, [{0: FREE, 1: FREE}] * 3), folder / STAGE.format(0))


def export_language_model(network: CausalNetwork, folder: Path) -> None:
    """Write a stage before each layer's attention and one after the last, and what that attention needs to know."""
    attention = network.body.layers[0].self_attn
    heads = attention.config.num_attention_heads
    tokens = layout.tokens_of([Run(Branch([5, 6, 7]), 40, [0, 1]), Run(Branch([8, 9]), 0, [2])])
    attended = [torch.zeros(len(tokens.ids), heads * attention.head_dim) for _ in range(network.layers)]
    new, rows = torch.export.Dim("tokens"), torch.export.Dim("rows")
    sizes = [[{0: each} for each in (new, new, rows, rows, rows)], [{0: new}] * len(attended)]
    model = _exported(_WithoutAttention(network), ([*map(torch.tensor, tokens)], attended), sizes)
    outputs = list(model.graph.outputs)
    ends = [*(outputs[3 * layer : 3 * layer + 3] for layer in range(network.layers)), outputs[3 * network.layers :]]
    for number, graph in enumerate(_stages(model.graph, ends)):
        _save(ir.Model(graph, ir_version=model.ir_version), folder / STAGE.format(number))
    description = {
        "tokens": [each.name for each in model.graph.inputs[: len(tokens)]],
        "attended": [each.name for each in model.graph.inputs[len(tokens) :]],
        "query_heads": heads,
        "page_shape": network.page_shape,
        "scale": attention.scaling,
        "windows": network.windows,
        "cap": network.attention_cap,
    }
    (folder / ATTENTION).write_text(json.dumps(description), encoding="utf-8")


class _WithoutAttention(torch.nn.Module):
    """Takes each attention's result as an input, and gives its queries, keys and values as outputs."""

    def __init__(self, network: CausalNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, tokens: list[torch.Tensor], attended: list[torch.Tensor]) -> list[torch.Tensor]:
        outside = _Outside(attended)
        scores = self.network.scores(tokens, outside)
        return [*outside.asked, *scores]


class _Outside:
    def __init__(self, attended: list[torch.Tensor]) -> None:
        self._attended = iter(attended)
        self.asked: list[torch.Tensor] = []

    def attend(self, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, scale: float) -> torch.Tensor:
        self.asked += (each.flatten(1) for each in (query, key, value))
        return next(self._attended).unflatten(1, (1, query.shape[1], -1))


def _exported(network: torch.nn.Module, example: tuple[Any, ...], sizes: list[Any]) -> ir.Model:
    program = torch.onnx.export(with_integer_layers(network).eval(), example, dynamic_shapes=sizes, verbose=False)
    assert program
    return program.model


def _stages(graph: ir.Graph, ends: Sequence[list[ir.Value]]) -> list[ir.Graph]:
    """Give each node to the first stage whose ends need it. After its ends, a stage gives what later ones use."""
    stage_of: dict[ir.Node, int] = {}
    for number, values in enumerate(ends):
        unseen = list(values)
        while unseen:
            if (node := unseen.pop().producer()) and node not in stage_of:
                stage_of[node] = number
                unseen += filter(None, node.inputs)
    stages = []
    for number, values in enumerate(ends):
        nodes = [node for node in graph if stage_of.get(node) == number]
        read = dict.fromkeys(value for node in nodes for value in node.inputs if value and not value.is_initializer())
        inputs = [value for value in read if value.producer() not in nodes]
        made = (value for node in nodes for value in node.outputs if value not in values)
        kept = [value for value in made if any(stage_of.get(user, number) > number for user in value.consumers())]
        stages.append(ir.convenience.extract(graph, inputs, [*values, *kept]))
    return stages


def _save(model: ir.Model, path: Path) -> None:
    ir.save(model, path, external_data=path.with_suffix(".data").name)

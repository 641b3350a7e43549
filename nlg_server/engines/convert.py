"""Converting a model to OpenVINO with int8 weights. It runs in a process of its own, which gives its memory back."""

import warnings
from pathlib import Path

import numpy as np
import openvino as ov
import openvino.opset13 as ops
import torch
from openvino._offline_transformations import apply_make_stateful_transformation
from rich.console import Console
from rich.progress import Progress

from nlg_server.engines.int8 import extensions, quantise
from nlg_server.engines.networks import DecoderNetwork, EncoderNetwork, load_model
from nlg_server.weights.source import Source


def convert(source: Source, target: Path) -> None:
    """Write `target`, an XML file, and its weights beside it."""
    warnings.simplefilter("ignore")  # Tracing warns about each branch that it fixes.
    generates = source.task == "generate"
    with Progress(console=Console(stderr=True)) as progress, torch.no_grad():
        bar = progress.add_task(f"Converting {Path(source.base.name).name} for the CPU")
        model = load_model(source, torch.bfloat16 if generates else torch.float32)
        progress.advance(bar, 15)
        names = [name for name, _ in model.named_modules()]
        for name in names:
            quantise(model, name)
            progress.advance(bar, 35 / len(names))
        model.float()
        graph = _trace_decoder(DecoderNetwork(model)) if generates else _trace_encoder(EncoderNetwork(model))
        progress.advance(bar, 40)
        ov.save_model(graph, target, compress_to_fp16=False)
        progress.update(bar, completed=100)


def _trace_encoder(network: EncoderNetwork) -> ov.Model:
    ids = torch.full((2, 7), 5)
    example = (ids, torch.ones_like(ids), torch.zeros_like(ids))
    return ov.convert_model(network, example_input=example, extension=extensions())


def _trace_decoder(network: DecoderNetwork) -> ov.Model:
    past = network.blank_past(2)
    ids, positions, wanted = torch.full((1, 3), 5), torch.arange(3)[None], torch.tensor([1, 2])
    example = (ids, positions, torch.zeros(1, 1, 3, 5), wanted, past)
    graph = ov.convert_model(network, example_input=example, extension=extensions())
    _, heads, _, size = past[0].shape
    shapes = [[-1, -1], [-1, -1], [-1, 1, -1, -1], [-1], *[[-1, heads, -1, size]] * len(past)]
    graph.reshape({index: ov.PartialShape(shape) for index, shape in enumerate(shapes)})
    _keep_past_inside(graph, heads, size)
    return graph


def _keep_past_inside(graph: ov.Model, heads: int, size: int) -> None:
    """Make the keys and values the model's state, in the pattern that OpenVINO fuses with attention."""
    pairs = list(zip(graph.inputs[4:], graph.outputs[1:], strict=True))
    beam = ops.parameter([-1], np.int32, name="beam_idx")
    graph.add_parameters([beam])
    for index, (past, present) in enumerate(pairs):
        past.set_names({f"past.{index}"})
        present.set_names({f"present.{index}"})
        readers = past.get_target_inputs()
        gathered = ops.gather(past, beam, ops.constant(0))
        for reader in readers:
            reader.replace_source_output(gathered.output(0))
    graph.validate_nodes_and_infer_types()
    apply_make_stateful_transformation(graph, {f"past.{index}": f"present.{index}" for index in range(len(pairs))})
    batch = ops.gather(ops.shape_of(graph.input(0)), ops.constant([0]), ops.constant(0))
    for node in graph.get_ops():
        if node.get_type_name() == "ReadValue":
            shape = ops.concat([batch, ops.constant(np.array([heads, 0, size], np.int64))], 0)
            node.set_arguments([ops.broadcast(ops.constant(0.0, np.float32), shape)])
    graph.validate_nodes_and_infer_types()

"""OpenVINO's paged attention, which reads and writes the cache's pages in place. It needs AVX2.

Its graphs are built at each start, since the operation can't be read from a file.
"""

import json
from typing import Any

import numpy as np
import openvino as ov
import openvino.opset13 as ops
from openvino.op import _PagedAttentionExtension

from nlg_server.engines.layout import Tokens

SETTINGS = {"INFERENCE_PRECISION_HINT": "f32", "KV_CACHE_PRECISION": "f16", "ENABLE_CPU_PINNING": False}
HEADS_FIRST = (0, 2, 1, 3)
WINDOWS = "sliding_windows"  # Where a graph notes each layer's.
# The operation has no optional inputs, so each feature that we don't use gets a zero or an empty tensor.
_ZERO, _INTS, _FLOATS = np.array(0, np.int32), np.empty(0, np.int32), np.empty(0, np.float32)
_UNUSED = (
    *(_INTS, _INTS, _INTS, _FLOATS),  # Score aggregation, and cache rotation.
    *(_FLOATS, _ZERO, _ZERO, np.empty((0,) * 4, np.float32)),  # Sparse attention, and sinks.
    *(_ZERO, _INTS, _INTS, _INTS),  # Eviction.
    *(_INTS, np.empty(0, np.uint8), _INTS),  # Token types, and masks among the queries.
)


def with_paged_attention(graph: ov.Model) -> ov.Model:
    """Give a graph that takes `layout.paged` in place of `layout.masked`, and returns the scores alone."""
    inputs, (*scores, stacked) = graph.get_parameters(), graph.get_results()
    # With no type of its own, the cache takes the one that the graph is compiled with.
    cache = [ops.parameter(each.partial_shape, ov.Type.dynamic) for each in inputs if len(each.partial_shape) == 4]
    new = stacked.input_value(0).get_node().input_values()
    where = _where()
    attentions = [node for node in graph.get_ordered_ops() if node.get_type_name() == "ScaledDotProductAttention"]
    windows = (
        json.loads(graph.get_rt_info(WINDOWS).astype(str)) if graph.has_rt_info(WINDOWS) else [0] * len(attentions)
    )
    for layer, attention in enumerate(attentions):
        pair = slice(2 * layer, 2 * layer + 2)
        attention.output(0).replace(_paged(attention, new[pair], cache[pair], where, windows[layer]).output(0))
    return ov.Model(scores, [*inputs[: len(Tokens._fields)], *where, *cache])


def attention_graph(query_heads: int, page_shape: list[int], scale: float, window: int) -> ov.Model:
    """Give one layer's attention alone. It takes queries, keys and values, `layout.paged`, and the layer's cache."""
    heads, _, size = page_shape
    new = [ops.parameter([-1, count * size], np.float32) for count in (query_heads, heads, heads)]
    cache, where = [ops.parameter([-1, *page_shape], ov.Type.dynamic) for _ in range(2)], _where()
    paged = _operation(new, cache, where, ops.constant(np.float32(scale)), window)
    return ov.Model([paged.output(0)], [*new, *where, *cache])


def _where() -> list[Any]:
    return [ops.parameter(shape, np.int32) for shape in ([-1], [-1], [-1], [-1], [])]


def _paged(masked: Any, new: list[Any], cache: list[Any], where: list[Any], window: int) -> Any:
    _, heads, _, size = (each.get_max_length() for each in cache[0].partial_shape)
    query_heads = masked.input_value(0).get_partial_shape()[1].get_length()
    query = ops.reshape(ops.transpose(masked.input_value(0), HEADS_FIRST), [-1, query_heads * size], False)
    key, value = (ops.reshape(each, [-1, heads * size], False) for each in new)
    paged = _operation([query, key, value], cache, where, masked.input_value(4).get_node(), window)
    return ops.transpose(ops.reshape(paged.output(0), [1, -1, query_heads, size], False), HEADS_FIRST)


def _operation(new: list[Any], cache: list[Any], where: list[Any], scale: Any, window: int) -> Any:
    _, heads, _, size = (each.get_max_length() for each in cache[0].partial_shape)
    settings = [scale, ops.constant(np.array(window, np.int32)), ops.constant(_FLOATS)]  # The last is ALiBi's.
    inputs = [*new, *cache, *where[:-1], *settings, where[-1], *map(ops.constant, _UNUSED)]
    paged = _PagedAttentionExtension([node.output(0) for node in inputs])
    for name, number in {"num_k_heads": heads, "num_v_heads": heads, "k_head_size": size, "v_head_size": size}.items():
        paged.get_rt_info()[name] = number
    return paged

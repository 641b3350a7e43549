# mypy: ignore-errors
# ruff: noqa: ANN001, ANN202
"""Triton kernels for a decoder layer. Their arguments are pointers and constants, which Python's types don't describe.

`tokens` has a row for each new token: its id, its position, where its sequence's pages start in `table`, and the length
of the tile that it opens, or 0. `mixed` has each one's queries, keys and values side by side, a head after a head.
"""

import torch
import triton
import triton.language as tl

TILE = 16  # The tokens of one sequence that attend together: the fewest rows that the matrix units take.
SPAN = 128  # The keys that they read at a time.
BLOCK = 1024


def attention(
    mixed: torch.Tensor,
    rotation: list[torch.Tensor],
    tokens: torch.Tensor,
    table: torch.Tensor,
    cache: torch.Tensor,
    scale: float,
    window: int,
) -> torch.Tensor:
    """Rotate the queries and keys, write the keys and values to their pages, and attend to the pages where they lie."""
    (keys, values), (count, width) = cache, mixed.shape
    _, shared, page, size = keys.shape
    heads = width // size - 2 * shared
    attended = mixed.new_empty(count, heads * size)
    sizes = heads, shared, size, page
    _rotate_and_store[count, heads + shared](mixed, *rotation, tokens, table, keys, values, *sizes, num_warps=1)
    _attend[count, heads](mixed, tokens, table, keys, values, attended, scale, *sizes, TILE, SPAN, window)
    return attended


def gated(both: torch.Tensor) -> torch.Tensor:
    """Multiply the second half of each row by the SiLU of the first."""
    count, width = len(both), both.shape[1] // 2
    product = both.new_empty(count, width)
    _gate[count, triton.cdiv(width, BLOCK)](both, product, width, BLOCK)
    return product


@triton.jit
def _rotate_and_store(
    mixed, cos, sin, tokens, table, keys, values,
    HEADS: tl.constexpr, SHARED: tl.constexpr, SIZE: tl.constexpr, PAGE: tl.constexpr,
):  # fmt: skip
    token, head, lanes = tl.program_id(0), tl.program_id(1), tl.arange(0, SIZE)
    own = mixed + (token * (HEADS + 2 * SHARED) + head) * SIZE
    turned = tl.load(own + (lanes + SIZE // 2) % SIZE).to(tl.float32) * tl.where(lanes < SIZE // 2, -1.0, 1.0)
    rotated = tl.load(own + lanes).to(tl.float32) * tl.load(cos + token * SIZE + lanes).to(tl.float32)
    rotated += turned * tl.load(sin + token * SIZE + lanes).to(tl.float32)
    if head < HEADS:
        tl.debug_barrier()  # Every lane has read the query before any overwrites it.
        tl.store(own + lanes, rotated)
    else:
        position = tl.load(tokens + 4 * token + 1)
        page = tl.load(table + tl.load(tokens + 4 * token + 2) + position // PAGE)
        slot = ((page * SHARED + head - HEADS) * PAGE + position % PAGE) * SIZE + lanes
        tl.store(keys + slot, rotated)
        tl.store(values + slot, tl.load(own + SHARED * SIZE + lanes))


@triton.jit
def _attend(
    mixed, tokens, table, keys, values, attended, scale,
    HEADS: tl.constexpr, SHARED: tl.constexpr, SIZE: tl.constexpr, PAGE: tl.constexpr,
    TILE: tl.constexpr, SPAN: tl.constexpr, WINDOW: tl.constexpr,
):  # fmt: skip
    """Flash attention, for one tile and one head."""
    first, head = tl.program_id(0), tl.program_id(1)
    count = tl.load(tokens + 4 * first + 3).to(tl.int32)
    if count > 0:
        past, pages = tl.load(tokens + 4 * first + 1).to(tl.int32), table + tl.load(tokens + 4 * first + 2)
        rows, lanes = tl.arange(0, TILE)[:, None], tl.arange(0, SIZE)[None, :]
        queries = tl.load(mixed + ((first + rows) * (HEADS + 2 * SHARED) + head) * SIZE + lanes, rows < count, 0.0)
        highest, total = tl.full((TILE,), -1e30, tl.float32), tl.zeros((TILE,), tl.float32)
        weighted = tl.zeros((TILE, SIZE), tl.float32)
        for start in range(0, past + count, SPAN):
            positions = start + tl.arange(0, SPAN)
            written = positions < past + count
            page = tl.load(pages + positions // PAGE, written, 0)
            slots = ((page * SHARED + head // (HEADS // SHARED)) * PAGE + positions % PAGE)[:, None] * SIZE + lanes
            scores = tl.dot(queries, tl.trans(tl.load(keys + slots, written[:, None], 0.0))) * scale
            scores = tl.where(positions[None, :] <= past + rows, scores, float("-inf"))
            if WINDOW > 0:
                scores = tl.where(positions[None, :] > past + rows - WINDOW, scores, float("-inf"))
            higher = tl.maximum(highest, tl.max(scores, 1))
            weights, kept = tl.exp(scores - higher[:, None]), tl.exp(highest - higher)
            read = tl.load(values + slots, written[:, None], 0.0)
            weighted = weighted * kept[:, None] + tl.dot(weights.to(read.dtype), read)
            highest, total = higher, total * kept + tl.sum(weights, 1)
        tl.store(attended + ((first + rows) * HEADS + head) * SIZE + lanes, weighted / total[:, None], rows < count)


@triton.jit
def _gate(both, product, WIDTH: tl.constexpr, BLOCK: tl.constexpr):
    row, lanes = tl.program_id(0), tl.program_id(1) * BLOCK + tl.arange(0, BLOCK)
    gate = tl.load(both + 2 * row * WIDTH + lanes, lanes < WIDTH).to(tl.float32)
    up = tl.load(both + (2 * row + 1) * WIDTH + lanes, lanes < WIDTH).to(tl.float32)
    tl.store(product + row * WIDTH + lanes, gate * tl.sigmoid(gate) * up, lanes < WIDTH)

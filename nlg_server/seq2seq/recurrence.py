"""A GRU or LSTM over packed sequences: position by position, longest sequence first, with no padding.

torch's own take one input. This one also takes a context that holds for a whole sequence, and projects it once.
"""

from collections.abc import Sequence
from typing import Literal

import torch
from torch import Tensor, nn

Cell = Literal["gru", "lstm"]
State = tuple[Tensor, Tensor]  # The hidden state, and an LSTM's memory, which a GRU passes on untouched.


class Recurrence(nn.Module):
    """One direction of one layer. Its gates are in torch's order."""

    def __init__(self, cell: Cell, inputs: int, hidden: int, context: int = 0) -> None:
        super().__init__()
        self._step, gates = (_gru, 3 * hidden) if cell == "gru" else (_lstm, 4 * hidden)
        self.from_input = nn.Linear(inputs, gates)
        self.from_state = nn.Linear(hidden, gates)
        self.from_context = nn.Linear(context, gates, bias=False) if context else None

    def forward(
        self, inputs: Tensor, sizes: Sequence[int], state: State | None = None, context: Tensor | None = None
    ) -> tuple[Tensor, State]:
        """Give every hidden state, packed as the inputs are, and the last. `sizes` counts each position's rows."""
        gates = self.from_input(inputs)
        if self.from_context:
            steady = self.from_context(context)
            gates = gates + steady.index_select(0, torch.cat([torch.arange(size) for size in sizes]).to(gates.device))
        zeros = gates.new_zeros(sizes[0], self.from_state.in_features)
        hidden, memory = (each.to(gates.dtype) for each in state or (zeros, zeros))
        outputs = []
        for step in gates.split(list(sizes)):
            if len(step) < len(hidden):
                hidden, memory = hidden[: len(step)], memory[: len(step)]
            hidden, memory = self._step(step, self.from_state(hidden), hidden, memory)
            outputs.append(hidden)
        return torch.cat(outputs), (hidden, memory)


def _gru(from_input: Tensor, from_state: Tensor, hidden: Tensor, memory: Tensor) -> State:
    widths = [2 * hidden.shape[1], hidden.shape[1]]
    (input_gates, input_new), (state_gates, state_new) = from_input.split(widths, 1), from_state.split(widths, 1)
    reset, update = (input_gates + state_gates).sigmoid().chunk(2, 1)
    return torch.addcmul(input_new, reset, state_new).tanh().lerp(hidden, update), memory


def _lstm(from_input: Tensor, from_state: Tensor, hidden: Tensor, memory: Tensor) -> State:
    write, keep, new, read = (from_input + from_state).chunk(4, 1)
    memory = torch.addcmul(keep.sigmoid() * memory, write.sigmoid(), new.tanh())
    return read.sigmoid() * memory.tanh(), memory

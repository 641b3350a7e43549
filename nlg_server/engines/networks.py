"""Each network as a torch module of plain tensors, defined once: CUDA runs it, and the CPU engine is traced from it."""

from typing import Any

import torch
from peft import PeftModel
from transformers import AutoModel, AutoModelForCausalLM, AutoModelForSequenceClassification
from transformers.utils import logging

from nlg_server.weights.source import Source

logging.set_tqdm_hook(lambda bar, args, kwargs: bar(*args, **{**kwargs, "disable": True}))  # Downloads keep theirs.


def load_model(source: Source, dtype: torch.dtype) -> Any:
    """Load a base, with its adapter merged in."""
    files = source.base.fetch()
    if source.task == "classify":
        model = AutoModelForSequenceClassification.from_pretrained(files, dtype=dtype, num_labels=len(source.labels))
    else:
        model = (AutoModel if source.task == "embed" else AutoModelForCausalLM).from_pretrained(files, dtype=dtype)
    if source.adapter:
        model = PeftModel.from_pretrained(model, source.adapter, torch_device="cpu").merge_and_unload()
    return model.eval().requires_grad_(False)


class EncoderNetwork(torch.nn.Module):
    """A padded batch in; a classifier's logits, or mean-pooled embeddings, out."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, ids: torch.Tensor, present: torch.Tensor, types: torch.Tensor) -> torch.Tensor:
        weights = present.to(self.model.dtype)
        mask = (weights[:, None, None, :] - 1) * 1e4
        output = self.model(input_ids=ids, attention_mask=mask, token_type_ids=types)
        if "logits" in output:
            return output.logits
        return (output.last_hidden_state * weights[..., None]).sum(1) / weights.sum(1, keepdim=True)


class _Cache:
    """As much of transformers' cache as a decoder layer calls."""

    def __init__(self, past: list[torch.Tensor]) -> None:
        self.tensors = list(past)

    def update(self, key: torch.Tensor, value: torch.Tensor, layer: int, **_: object) -> list[torch.Tensor]:
        for index, new in enumerate((key, value), 2 * layer):
            self.tensors[index] = torch.cat((self.tensors[index], new), dim=2)
        return self.tensors[2 * layer : 2 * layer + 2]


class DecoderNetwork(torch.nn.Module):
    """New tokens and the past keys and values in; logits for the wanted tokens and the longer past out."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.body, self.head = model.model, model.lm_head
        self._heads, self._head_size = model.config.num_key_value_heads, self.body.layers[0].self_attn.head_dim

    def blank_past(self, length: int) -> list[torch.Tensor]:
        like = self.body.norm.weight
        return [like.new_zeros(1, self._heads, length, self._head_size) for _ in range(2 * len(self.body.layers))]

    def forward(
        self,
        ids: torch.Tensor,
        positions: torch.Tensor,
        mask: torch.Tensor,
        wanted: torch.Tensor,
        past: list[torch.Tensor],
    ) -> tuple[torch.Tensor, ...]:
        cache = _Cache(past)
        hidden = self.body.embed_tokens(ids)
        rotation = self.body.rotary_emb(hidden, positions)
        for layer in self.body.layers:
            hidden = layer(hidden, attention_mask=mask, position_embeddings=rotation, cache=cache)
        return self.head(self.body.norm(hidden.index_select(1, wanted))), *cache.tensors

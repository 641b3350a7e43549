"""Each network as a torch module of plain tensors, defined once: CUDA runs it, and the CPU engine is traced from it."""

from collections.abc import Sequence
from typing import Any, Protocol

import torch
from peft import PeftModel
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface, AutoModel, AutoModelForCausalLM, AutoModelForSequenceClassification
from transformers.models.llama.modeling_llama import repeat_kv
from transformers.utils import logging

from nlg_server.engines.interface import PAGE, SHORTLIST
from nlg_server.weights.source import Source

logging.set_tqdm_hook(lambda bar, args, kwargs: bar(*args, **{**kwargs, "disable": True}))  # Downloads keep theirs.


def load_model(source: Source, dtype: torch.dtype) -> Any:
    """Load a base, with its adapter merged in."""
    files = source.base.fetch()
    if source.task == "classify":
        model = AutoModelForSequenceClassification.from_pretrained(  # An adapter brings a head of its own.
            files, dtype=dtype, num_labels=len(source.labels), ignore_mismatched_sizes=bool(source.adapter)
        )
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
        weights = present.float()
        mask = (weights[:, None, None, :] - 1) * 1e4
        output = self.model(input_ids=ids, attention_mask=mask, token_type_ids=types)
        if "logits" in output:
            return output.logits
        return (output.last_hidden_state * weights[..., None]).sum(1) / weights.sum(1, keepdim=True)


class Attention(Protocol):
    """What each layer calls in turn. It gives a row for each token, as `(tokens, 1, heads, size)`."""

    def attend(self, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, scale: float) -> torch.Tensor: ...


class CausalNetwork(torch.nn.Module):
    """The new tokens of many sequences in, side by side; the scores of the wanted ones out."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        model.set_attn_implementation("mien")
        self.body, self.head = model.model, model.lm_head
        self.layers = len(self.body.layers)
        self.page_shape = (model.config.num_key_value_heads, PAGE, self.body.layers[0].self_attn.head_dim)

    def forward(
        self, tokens: Sequence[torch.Tensor], read: torch.Tensor, visible: torch.Tensor, cache: Sequence[torch.Tensor]
    ) -> tuple[torch.Tensor, ...]:
        """Take the arrays of `layout`. After the scores come the new keys and values, for the caller to store."""
        mask = torch.zeros_like(visible, dtype=cache[0].dtype).masked_fill(~visible, -torch.inf)
        past = _Past(cache, read, mask[None, None])
        return *self.scores(tokens, past), torch.stack(past.new, 1)

    def scores(self, tokens: Sequence[torch.Tensor], past: Attention) -> tuple[torch.Tensor, ...]:
        """Give the columns of `Scores`, leaving attention to `past`."""
        ids, positions, wanted, leaders, asked = tokens
        hidden = self.body.embed_tokens(ids[:, None])  # To the layers, each token is a sequence of its own.
        rotation = self.body.rotary_emb(hidden, positions[:, None])
        for number, layer in enumerate(self.body.layers):
            if number == self.layers // 2:
                middle = hidden.index_select(0, wanted).squeeze(1)
            hidden = layer(hidden, position_embeddings=rotation, past=past)
        return scores_of(self.head(self.body.norm(hidden.index_select(0, wanted))).squeeze(1), middle, leaders, asked)


def scores_of(
    logits: torch.Tensor, middle: torch.Tensor, leaders: torch.Tensor, asked: torch.Tensor
) -> tuple[torch.Tensor, ...]:
    """Turn logits, and the hidden states half-way to them, into the columns of `Scores`."""
    logits = logits.float()
    # OpenVINO's softmax is vectorised, and its log-softmax is not.
    chances, shortlist = logits.softmax(-1), logits.topk(SHORTLIST).indices.index_select(0, leaders)
    logprobs = (chances.gather(1, each).clamp(min=1e-30).log() for each in (shortlist, asked[:, None]))
    return shortlist, *logprobs, middle.float()


class _Past:
    """The pages that a pass reads. Each layer asks for its keys, and then for its values."""

    def __init__(self, cache: Sequence[torch.Tensor], read: torch.Tensor, mask: torch.Tensor) -> None:
        self._cache, self._read, self.mask = cache, read, mask
        self.new: list[torch.Tensor] = []

    def attend(self, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, scale: float) -> torch.Tensor:
        keys, values = (repeat_kv(self._followed_by(each), query.shape[1] // key.shape[1]) for each in (key, value))
        return scaled_dot_product_attention(_side_by_side(query), keys, values, self.mask, scale=scale).transpose(1, 2)

    def _followed_by(self, states: torch.Tensor) -> torch.Tensor:
        pages = self._cache[len(self.new)].index_select(0, self._read)
        self.new.append(states.squeeze(2))
        return torch.cat((pages.transpose(0, 1).flatten(1, 2)[None], _side_by_side(states)), 2)


def _side_by_side(states: torch.Tensor) -> torch.Tensor:
    """Turn sequences of one token into one sequence."""
    return states.squeeze(2)[None].transpose(1, 2)


def _attention(
    module: Any, query: torch.Tensor, *new: torch.Tensor, past: Attention, scaling: float, **_: object
) -> tuple[torch.Tensor, None]:
    return past.attend(query, new[0], new[1], scaling), None


AttentionInterface.register("mien", _attention)

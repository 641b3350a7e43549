"""Each network as a torch module of plain tensors, defined once: CUDA runs it, and the CPU engine is traced from it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import torch
from peft import PeftModel
from torch.nn.functional import scaled_dot_product_attention
from transformers import (
    AttentionInterface,
    AutoConfig,
    AutoModel,
    AutoModelForCausalLM,
    AutoModelForSequenceClassification,
)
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
    elif source.task == "embed":
        model = AutoModel.from_pretrained(files, dtype=dtype)
    else:
        model = AutoModelForCausalLM.from_pretrained(files, dtype=dtype, **text_only(files))
    if source.adapter:
        model = PeftModel.from_pretrained(model, source.adapter, torch_device="cpu").merge_and_unload()
    return model.eval().requires_grad_(False)


def text_only(files: Path) -> dict[str, Any]:
    """Give what `from_pretrained` needs to load the language model alone, of a Gemma 3 that also takes pictures."""
    config = AutoConfig.from_pretrained(files)
    if config.model_type != "gemma3":
        return {}
    return {"config": config.text_config, "key_mapping": {r"^language_model\.": "", r"^model\.language_model": "model"}}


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
        self.config = config = model.config
        # For each layer, how many tokens each one sees, itself included, or 0 for all. Mistral's layers don't say.
        usual = config.sliding_window if config.model_type == "mistral" else 0
        self.windows = [getattr(layer.self_attn, "sliding_window", usual) or 0 for layer in self.body.layers]
        self.attention_cap = config.attn_logit_softcapping if config.model_type == "gemma2" else None

    def forward(
        self,
        tokens: Sequence[torch.Tensor],
        read: torch.Tensor,
        visible: torch.Tensor,
        cache: Sequence[torch.Tensor],
        starts: torch.Tensor | None = None,
    ) -> tuple[torch.Tensor, ...]:
        """Take the arrays of `layout`. After the scores come the new keys and values, for the caller to store.

        Without `starts`, sliding windows are left to the paged attention that is put in this one's place.
        """
        masks = {}
        for window in set(self.windows):
            seen = visible & (_distances(tokens[1], starts) < window) if window and starts is not None else visible
            masks[window] = torch.zeros_like(seen, dtype=cache[0].dtype).masked_fill(~seen, -torch.inf)[None, None]
        past = _Past(cache, read, [masks[window] for window in self.windows], self.attention_cap)
        return *self.scores(tokens, past), torch.stack(past.new, 1)

    def scores(self, tokens: Sequence[torch.Tensor], past: Attention) -> tuple[torch.Tensor, ...]:
        """Give the columns of `Scores`, leaving attention to `past`."""
        ids, positions, wanted, leaders, asked = tokens
        hidden = self.embedded(ids[:, None])  # To the layers, each token is a sequence of its own.
        rotations = self._rotations(hidden, positions[:, None])
        for number, layer in enumerate(self.body.layers):
            if number == self.layers // 2:
                middle = hidden.index_select(0, wanted).squeeze(1)
            hidden = layer(hidden, position_embeddings=rotations[number], past=past)
        return scores_of(self.logits(self.body.norm(hidden.index_select(0, wanted))).squeeze(1), middle, leaders, asked)

    def embedded(self, ids: torch.Tensor) -> torch.Tensor:
        """Give the first layer's input."""
        hidden = self.body.embed_tokens(ids)
        return hidden * self.config.embedding_multiplier if self.config.model_type == "granite" else hidden

    def logits(self, normed: torch.Tensor) -> torch.Tensor:
        """Run the output layer, which Granite scales and Gemma may cap."""
        logits = self.head(normed)
        if self.config.model_type == "granite":
            return logits / self.config.logits_scaling
        return _capped(logits, getattr(self.config, "final_logit_softcapping", None))

    def _rotations(self, hidden: torch.Tensor, positions: torch.Tensor) -> list[Any]:
        """Give each layer's cosines and sines. Gemma 3's differ with the kind of layer."""
        rotary = self.body.rotary_emb
        if self.config.model_type != "gemma3_text":
            return [rotary(hidden, positions)] * self.layers
        by_kind = {kind: rotary(hidden, positions, kind) for kind in dict.fromkeys(self.config.layer_types)}
        return [by_kind[kind] for kind in self.config.layer_types]


def _distances(positions: torch.Tensor, starts: torch.Tensor) -> torch.Tensor:
    """Give how far each new token is past each slot of the pages, and then past each new token."""
    slots = starts[:, None] + torch.arange(PAGE, device=starts.device)
    return positions[:, None] - torch.cat([slots.flatten(), positions])


def _capped(scores: torch.Tensor, cap: float | None) -> torch.Tensor:
    return (scores / cap).tanh() * cap if cap else scores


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

    def __init__(
        self, cache: Sequence[torch.Tensor], read: torch.Tensor, masks: Sequence[torch.Tensor], cap: float | None
    ) -> None:
        self._cache, self._read, self._masks, self._cap = cache, read, iter(masks), cap
        self.new: list[torch.Tensor] = []

    def attend(self, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, scale: float) -> torch.Tensor:
        keys, values = (repeat_kv(self._followed_by(each), query.shape[1] // key.shape[1]) for each in (key, value))
        queries, mask = _side_by_side(query), next(self._masks)
        if not self._cap:
            return scaled_dot_product_attention(queries, keys, values, mask, scale=scale).transpose(1, 2)
        weights = (_capped(queries @ keys.mT * scale, self._cap) + mask).softmax(-1, torch.float32)
        return (weights.to(values.dtype) @ values).transpose(1, 2)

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

"""A tiny random model of each family, set so that whatever makes it differ from Llama shows in its logits."""

import numpy as np
import torch
from transformers import AutoConfig, AutoModelForCausalLM

from nlg_server.engines.interface import PAGE, Branch, Run
from nlg_server.weights.source import Base, Source

SIZES = {"hidden_size": 128, "intermediate_size": 96, "num_hidden_layers": 2, "head_dim": 32, "vocab_size": 384}
HEADS = {"num_attention_heads": 4, "num_key_value_heads": 2, "pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2}
WINDOW = {"sliding_window": 11, "layer_types": ["sliding_attention", "full_attention"]}
LLAMA_3 = {"rope_type": "llama3", "rope_theta": 500.0, "factor": 8.0, "low_freq_factor": 1.0, "high_freq_factor": 4.0}
GEMMA_3 = {
    **WINDOW,
    "query_pre_attn_scalar": 200,
    "rope_parameters": {
        "sliding_attention": {"rope_type": "default", "rope_theta": 100.0},
        "full_attention": {"rope_type": "linear", "rope_theta": 1e6, "factor": 8.0},
    },
}
TRAITS = {
    "llama": {"rope_parameters": {**LLAMA_3, "original_max_position_embeddings": 64}},
    "smollm3": {"no_rope_layers": [1, 0]},
    "granite": {
        "embedding_multiplier": 12.0,
        "attention_multiplier": 0.1,
        "residual_multiplier": 0.5,
        "logits_scaling": 2.0,
    },
    "mistral": {"sliding_window": 40},
    "ministral": WINDOW,
    "qwen2": {**WINDOW, "use_sliding_window": True},
    "qwen3": {},
    "gemma2": {**WINDOW, "query_pre_attn_scalar": 16, "attn_logit_softcapping": 1.0, "final_logit_softcapping": 3.0},
    "gemma3_text": GEMMA_3,
    "gemma3": GEMMA_3,
}
VISION = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}


def tiny_model(folder, architecture):
    settings = {**SIZES, **HEADS, **TRAITS[architecture]}
    if architecture == "gemma3":
        settings = {"text_config": settings, "vision_config": VISION, "eos_token_id": [0, 2]}
    torch.manual_seed(0)
    model = AutoModelForCausalLM.from_config(AutoConfig.for_model(architecture, **settings)).requires_grad_(False)
    for name, weight in model.named_parameters():  # New biases and norms are all alike, and would hide a slip.
        weight.normal_(float("norm" in name and "gemma" not in architecture), 0.08 if weight.ndim > 1 else 0.3)
    model.save_pretrained(folder)
    return Source("generate", Base(name=str(folder)))


def error_of(model, source, lengths=(5, 40)):
    """Read the starts of some sequences in one pass and their ends in others, on scattered pages."""
    rng = np.random.default_rng(1)
    texts = [rng.integers(3, 250, length).tolist() for length in lengths]
    free = iter(rng.permutation(model.pages).tolist())
    pages = [[next(free) for _ in range(0, length, PAGE)] for length in lengths]

    def read(start, stop, asked):
        runs = [
            Run(Branch(text[start:stop], asked), len(text[:start]), own[: -(-len(text[:stop]) // PAGE)])
            for text, own in zip(texts, pages, strict=True)
        ]
        return model.forward(runs)

    read(0, -3, [0])
    found = [read(-3, -1, [7, 8]), read(-1, None, [7])]
    reference = AutoModelForCausalLM.from_pretrained(source.base.name, dtype=torch.float32, attn_implementation="eager")
    with torch.no_grad():
        logprobs = torch.stack([reference(torch.tensor([text])).logits[0, -3:] for text in texts]).log_softmax(-1)
    expected = (logprobs[:, :2].flatten(0, 1).numpy(), logprobs[:, 2].numpy())
    return max(
        np.abs(scores.logprobs - np.take_along_axis(each, scores.tokens, 1)).mean()
        for scores, each in zip(found, expected, strict=True)
    )

"""Tiny instruct models, with chat templates that have the habits of each family's own."""

import json
from pathlib import Path

from tokenizers import AddedToken, Tokenizer, decoders, models, normalizers, pre_tokenizers, trainers

from tests.support.families import tiny_model
from tests.support.tiny import TEXT

SPECIAL = ["<s>", "</s>", "<|im_start|>", "<|im_end|>", "<start_of_turn>", "<end_of_turn>", "[INST]", "[/INST]"]
TAGS = ["<think>", "</think>", "<tool_call>", "<1>"]  # These are added, but not special.
CHATML = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}<|im_start|>assistant\n"
)
TEMPLATES = {
    "plain": CHATML + "\n",
    "thinks unless told": (
        "{% set off = enable_thinking is false and '/think' not in messages[0].content %}"
        "<|im_start|>system\nIt is {{ strftime_now('%Y') }}.<|im_end|>\n"
        "{% for m in messages %}<|im_start|>{{ m.role }}\n"
        "{% generation %}{{ m.content }}<|im_end|>\n{%- endgeneration %}{% endfor %}"
        "<|im_start|>assistant\n{% if off %}{{ '<think>\n\n</think>\n' }}{% endif %}"
    ),
    "no system": (
        "{{ bos_token }}{% for m in messages %}"
        "{% if m.role != ['user', 'assistant'][loop.index0 % 2] %}{{ raise_exception('must alternate') }}{% endif %}"
        "<start_of_turn>{{ 'user' if m.role == 'user' else 'model' }}\n{{ m.content | trim }}<end_of_turn>\n"
        "{% endfor %}{{ '<start_of_turn>model\n' if add_generation_prompt }}"
    ),
    "system last": (
        "{{ bos_token }}{% for m in messages %}{% if m.role == 'system' %}{% continue %}{% endif %}"
        "{% if m.role == 'assistant' %} {{ m.content + eos_token }}{% else %}[INST] "
        "{{ messages[0].content + '\n\n' if loop.last and messages[0].role == 'system' }}{{ m.content }}[/INST]"
        "{% endif %}{% endfor %}"
    ),
}


def save_chat_files(folder: Path, template, sentencepiece=False):
    """Write a tokenizer of a few hundred tokens, and its template."""
    tokenizer = Tokenizer(models.BPE())
    tokenizer.normalizer = normalizers.NFKC()
    if sentencepiece:
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="first")
        tokenizer.decoder = decoders.Metaspace(prepend_scheme="first")
        alphabet = [*map(chr, range(33, 127)), "\n"]
    else:
        tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.ByteLevel(False), decoders.ByteLevel()
        alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(
        vocab_size=300, special_tokens=SPECIAL, initial_alphabet=alphabet, show_progress=False
    )
    tokenizer.train_from_iterator(TEXT, trainer)
    tokenizer.add_tokens([AddedToken(tag, normalized=True) for tag in TAGS])
    tokenizer.save(str(folder / "tokenizer.json"))
    settings = {"bos_token": {"content": "<s>", "__type": "AddedToken"}, "eos_token": "</s>", "chat_template": template}
    (folder / "tokenizer_config.json").write_text(json.dumps(settings))
    return folder


def tiny_instruct(folder: Path, template=TEMPLATES["plain"], **config):
    """Write a model with a chat template, and any other settings."""
    tiny_model(folder, "llama")
    (folder / "config.json").write_text(json.dumps(json.loads((folder / "config.json").read_text()) | config))
    return save_chat_files(folder, template)

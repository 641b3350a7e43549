"""Real networks of a few thousand random weights, for testing mechanics."""

from pathlib import Path

import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers
from transformers import BertConfig, BertForSequenceClassification, LlamaConfig, LlamaForCausalLM

from nlg_server.weights.source import Base

TEXT = ["You are Sam. I keep goats. user assistant system (sad) Hello there, how are you today? I am fine."] * 3


def _save_tokenizer(folder: Path, special: list[str], template: processors.PostProcessor | None = None) -> int:
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(special_tokens=special, initial_alphabet=alphabet, show_progress=False)
    tokenizer.train_from_iterator(TEXT, trainer)
    if template:
        tokenizer.post_processor = template
    tokenizer.save(str(folder / "tokenizer.json"))
    return tokenizer.get_vocab_size()


def tiny_llama(folder: Path) -> Base:
    torch.manual_seed(0)
    config = LlamaConfig(
        vocab_size=_save_tokenizer(folder, ["<|endoftext|>", "<|im_start|>", "<|im_end|>"]),
        hidden_size=128,
        intermediate_size=128,
        num_hidden_layers=2,
        num_attention_heads=4,
        num_key_value_heads=2,
        initializer_range=0.08,
    )
    LlamaForCausalLM(config).to(torch.bfloat16).save_pretrained(folder)
    return Base(name=str(folder))


def tiny_bert(folder: Path, labels: int) -> Base:
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=_save_tokenizer(
            folder, ["[PAD]", "[CLS]", "[SEP]"], processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
        ),
        hidden_size=32,
        intermediate_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        num_labels=labels,
        initializer_range=0.2,
    )
    BertForSequenceClassification(config).save_pretrained(folder)
    return Base(name=str(folder))

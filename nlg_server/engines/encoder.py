"""Texts through a BERT-like model."""

from collections.abc import Sequence

import numpy as np
from tokenizers import Tokenizer

from nlg_server.engines.interface import Engine
from nlg_server.weights.source import Source

BATCH_TOKENS = 512


class Encoder:
    """Gives a row of logits, or an embedding, for each text or pair of texts."""

    def __init__(self, engine: Engine, source: Source, max_tokens: int = 128) -> None:
        self.labels = source.labels
        self._network = engine.encoder(source)
        self._tokenizer = Tokenizer.from_file(str((source.vocabulary or source.base).fetch() / "tokenizer.json"))
        self._tokenizer.encode_special_tokens = True
        self._tokenizer.enable_truncation(max_tokens)
        self._tokenizer.no_padding()

    def __call__(self, texts: Sequence[str] | Sequence[tuple[str, str]]) -> np.ndarray:
        if not texts:
            return np.empty((0, len(self.labels)))
        encoded = [self._tokenizer.encode(*((text,) if isinstance(text, str) else text)) for text in texts]
        longest_first = sorted(range(len(encoded)), key=lambda index: -len(encoded[index]))
        outputs: list[np.ndarray] = []
        while len(outputs) < len(encoded):
            width = len(encoded[longest_first[len(outputs)]])
            batch = [encoded[index] for index in longest_first[len(outputs) :][: max(1, BATCH_TOKENS // width)]]
            inputs = np.zeros((3, len(batch), width), np.int64)
            for row, each in enumerate(batch):
                inputs[:, row, : len(each)] = each.ids, each.attention_mask, each.type_ids
            outputs.extend(self._network(*inputs))
        return np.stack(outputs)[np.argsort(longest_first)]

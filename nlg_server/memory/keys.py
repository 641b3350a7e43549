"""Making the search keys of messages."""

from collections.abc import Sequence

import numpy as np

from nlg_server.engines.interface import Engine
from nlg_server.memory.questions import Question
from nlg_server.memory.statements import tells_of_change, tells_of_self
from nlg_server.memory.story import story_marks
from nlg_server.semantics import Embedder
from nlg_server.terms import MAX_READ, terms
from nlg_server.weights.pretrained import SEARCHER
from personas.search import WIDTH, Mark, make_key

SCALE = 450  # Makes bytes of a unit vector's components.
LIKENESS_WEIGHT = 0.25  # The sentence embedder's cosines spread four times as widely as the searcher's.


class KeyMaker:
    """Embeds texts for `personas.search`. Each key comes from one message alone, so it goes when that does.

    A key holds two embeddings. The searcher's finds the answer to a question that names people, and the sentence
    embedder's does better with "I" and with passing mentions.
    """

    def __init__(self, engine: Engine, embedder: Embedder) -> None:
        self._searcher, self._embedder = Embedder(engine, SEARCHER, max_tokens=192), embedder

    def lines(self, said: Sequence[tuple[str | None, str]], embedded: int | None = None) -> list[bytes]:
        """Give the keys of texts, each after its speaker. With `embedded`, all but so many last ones get only words."""
        said = [(name, text[:MAX_READ]) for name, text in said]
        vectors, start = np.zeros((len(said), WIDTH)), 0 if embedded is None else max(0, len(said) - embedded)
        if last := said[start:]:
            passages = self._searcher.vectors([f"passage: {spoken(*each)}" for each in last])
            vectors[start:] = SCALE * np.hstack([passages, self._embedder.vectors([text for _, text in last])])
        return [
            make_key(vector, terms(spoken(name, text)), _marks(text))
            for (name, text), vector in zip(said, vectors, strict=True)
        ]

    def query(self, question: Question) -> bytes:
        """Give the key to search with."""
        weight = LIKENESS_WEIGHT * (question.own or not question.asks)
        parts = [self._searcher.vectors([f"query: {question.text}"]), weight * self._embedder.vectors([question.text])]
        return make_key(SCALE * np.hstack(parts)[0], sorted(question.subject), Mark.OWN * question.own)


def spoken(name: str | None, text: str) -> str:
    """Give a text with its speaker's name."""
    return f"{name}: {text}" if name else text


def _marks(text: str) -> int:
    return story_marks(text) | Mark.CHANGE * tells_of_change(text) | Mark.OWN * tells_of_self(text)

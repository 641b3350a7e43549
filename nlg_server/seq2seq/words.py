"""Between text and the network's words, which are written as PersonaChat is: lower case, with no contractions."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

END, UNKNOWN = 0, 1  # The end token also opens a reply.
SPECIAL = ("<end>", "<unk>")
MAX_WORDS = 50

# PersonaChat writes some apostrophes as spaces.
_CONTRACTIONS = [
    (re.compile(pattern), full)
    for pattern, full in {
        r"\bcan[' ]t\b|\bcannot\b": "can not",
        r"\bwon[' ]t\b": "will not",
        r"\bain[' ]t\b": "is not",
        r"\b(do|does|did|is|are|was|were|has|have|had|would|could|should|must)n[' ]?t\b": r"\1 not",
        r"\bi[' ]?m\b": "i am",
        r"\blet[' ]s\b": "let us",
        r"\b(it|that|what|he|she|there|here|who|how|where)[' ]s\b": r"\1 is",
        r"(?<=\w)[' ]re\b": " are",
        r"(?<=\w)[' ]ve\b": " have",
        r"(?<=\w)[' ]ll\b": " will",
        r"\b(i|you|he|she|we|they|it|that)[' ]d\b": r"\1 would",
    }.items()
]
_WORD = re.compile(r"[^\W_]+|([.,!?])(?: ?\1)*")


def split(text: str) -> list[str]:
    """Give a text's words and stops."""
    text = text.lower().replace("’", "'")
    for pattern, full in _CONTRACTIONS:
        text = pattern.sub(full, text)
    return [match[1] or match[0] for match in _WORD.finditer(text)]


def restore(text: str) -> str:
    """Put back capitals, apostrophes and the last stop, and close up the spaces before punctuation."""
    text = re.sub(r"\s+([.,!?;:])", r"\1", " ".join(text.split()))
    text = re.sub(r"(?<=\w) (m|s|t|ve|ll|re|d)\b", r"'\1", text)
    text = re.sub(r"\bi\b|^\w|(?<=[.!?] )\w", lambda letter: letter[0].upper(), text)
    return text + "." if text[-1:].isalnum() else text


class Vocabulary:
    """Numbers the words, commonest first."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(words)
        self._ids = {word: index for index, word in enumerate(words)}

    @classmethod
    def commonest(cls, texts: Iterable[Sequence[str]], size: int) -> "Vocabulary":
        counts = Counter(word for text in texts for word in text)
        return cls([*SPECIAL, *(word for word, _ in counts.most_common(size - len(SPECIAL)))])

    def __len__(self) -> int:
        return len(self.words)

    def encode(self, words: Sequence[str]) -> tuple[int, ...]:
        return tuple(self._ids.get(word, UNKNOWN) for word in words[:MAX_WORDS])

    def spell(self, tokens: Iterable[int]) -> str:
        return " ".join(self.words[token] for token in tokens)

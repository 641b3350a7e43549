"""The prompt format, shared by training and serving."""

import json
from collections.abc import Sequence
from pathlib import Path

from tokenizers import Tokenizer

from nlg_server.errors import SetupError
from nlg_server.schema import Turn
from personas.emotion import Emotion
from personas.persona import Persona


def introduce(persona: Persona, facts: Sequence[str]) -> str:
    """Write the system message."""
    length = " You write long replies, with narration." if persona.length == "long" else ""
    return "\n".join([f"You are {persona.name}.{length}", *facts])


def remind(notes: Sequence[str], rephrase: str | None) -> str:
    """Write what holds for one reply only. It follows the history, so that the history's cache stays valid."""
    lines = [f"Remember: {note}" for note in notes]
    return "\n".join([*lines, f"Say in your own words: {rephrase}"] if rephrase else lines)


def _own_marks(folder: Path) -> tuple[int, int]:
    """Give the first and last tokens of a base without ChatML. Its adapter learns to use them in ChatML's place."""
    config = json.loads((folder / "config.json").read_bytes())
    start, end = config.get("bos_token_id"), config.get("eos_token_id")
    if end is None:
        raise SetupError(f"The model in {folder} has no token that ends a text. Choose another base.")
    end = end[-1] if isinstance(end, list) else end
    return end if start is None else start, end


class ChatML:
    """Turns messages into tokens. Only this class makes special tokens: markup inside a text stays text."""

    def __init__(self, folder: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.encode_special_tokens = True
        start, end = map(self._tokenizer.token_to_id, ("<|im_start|>", "<|im_end|>"))
        if start is None or end is None:
            start, end = _own_marks(folder)
        self._start, self.end, self._newline = start, end, self.encode("\n")

    def encode(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False).ids

    def decode(self, tokens: Sequence[int]) -> str:
        return self._tokenizer.decode(tokens)

    def system(self, text: str) -> list[int]:
        """Make a system message, or nothing from an empty text."""
        return self._message(self._head("system"), self.encode(text)) if text else []

    def turn(self, turn: Turn, limit: int | None = None) -> list[int]:
        """Make a message of the history. One past the limit keeps its start and its end."""
        body = self.encode(turn.text)
        if limit and len(body) > limit:
            body = [*body[: limit // 2], *self.encode(" ..."), *body[-limit // 2 :]]
        head = self.reply_head(turn.emotion) if turn.role == "bot" else self._head("user", turn.name)
        return self._message(head, body)

    def reply_head(self, emotion: Emotion | None) -> list[int]:
        """Open a reply: `assistant (sad)`, or plain `assistant` for neutral."""
        return self._head("assistant", None if emotion is Emotion.NEUTRAL else emotion)

    def _head(self, role: str, tag: str | None = None) -> list[int]:
        label = f"{role} ({' '.join(tag.split())[:40]})" if tag else role
        return [self._start, *self.encode(label), *self._newline]

    def _message(self, head: list[int], body: list[int]) -> list[int]:
        return [*head, *body, self.end, *self._newline]

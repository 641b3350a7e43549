"""What turns a prompt into a local model's tokens."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path

from tokenizers import Tokenizer

from nlg_server.errors import SetupError, first_line
from nlg_server.prompts.prompt import Prompt
from personas.emotion import Emotion

THINKING = ("<think>", "</think>", "[THINK]", "[/THINK]")


def row_emotions(prompt: Prompt) -> list[Emotion]:
    """Give the emotion of each row of a prompt."""
    return list(dict.fromkeys([prompt.emotion, Emotion.NEUTRAL] if prompt.intensity else [prompt.emotion]))


class Template(ABC):
    """A tokenizer and a layout. Only the layout makes control tokens: markup inside a text stays text."""

    ends: Sequence[int]  # Any of these ends a reply.

    def __init__(self, folder: Path) -> None:
        try:
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        except Exception as error:  # The library raises no narrower class.
            raise SetupError(f"Can't read {folder / 'tokenizer.json'} ({first_line(error)}).") from None
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        added = self._tokenizer.get_added_tokens_decoder()
        self._special = [token for token, each in added.items() if each.special]
        # Tags such as <tool_call> are often not marked as special. Other added tokens are runs of white space.
        self._controls = {*self._special, *(token for token, each in added.items() if each.content[0] in "<[")}
        self.barred = [token for token, each in added.items() if each.content in THINKING]
        self._before = self.encode(".")

    @property
    def end(self) -> int:
        """The token that stands for all of `ends`."""
        return self.ends[0]

    @abstractmethod
    def rows(self, prompt: Prompt) -> list[list[int]]:
        """Give the prompt's tokens, with the emotion near their end. Guidance adds a row without it."""

    @abstractmethod
    def lasting(self, prompt: Prompt, leave_out: int) -> list[int]:
        """Give the tokens that the prompt starts with, whatever its notes and its last few turns may be."""

    def encode(self, text: str) -> list[int]:
        """Give the tokens of a text, none of which is a control token."""
        return self._encode(text, [(0, len(text))])

    def decode(self, tokens: Sequence[int]) -> str:
        """Give the text of a reply's tokens. Alone, some tokenizers would drop the space that they start with."""
        return self._tokenizer.decode([*self._before, *tokens]).partition(".")[2]

    def _encode(self, text: str, plain: Sequence[tuple[int, int]]) -> list[int]:
        """Encode a text, and spell out each control token that touches one of its plain spans."""
        encoding = self._tokenizer.encode(text, add_special_tokens=False)
        if self._controls.isdisjoint(encoding.ids):
            return encoding.ids
        tokens = []
        for token, (start, stop) in zip(encoding.ids, encoding.offsets, strict=True):
            if token not in self._controls or not any(start < last and first < stop for first, last in plain):
                tokens.append(token)
            elif stop - start > 1:
                tokens += [*self.encode(text[start]), *self.encode(text[start + 1 : stop])]
        return tokens

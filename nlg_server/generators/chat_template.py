"""An instruct model's own chat template, for a model without our adapter."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from nlg_server.generators.template import Template, row_emotions
from nlg_server.prompts.instruct import NOTE, chat_messages
from nlg_server.prompts.prompt import Message, Prompt
from nlg_server.weights.chat_format import ChatFormat
from nlg_server.weights.config import read_settings


class ChatTemplate(Template):
    """Words a prompt as for a model server, and lays it out as the model's makers did."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._format = ChatFormat(folder)
        # Lists of end tokens are often short of one, and no other special token has a place in a reply.
        self.ends = [token for token in (*_listed_ends(folder), *self._special) if token not in self.barred]
        one, three = (self._tokens([Message("system", ""), *_BLANK_TURNS[:count]]) for count in (1, 3))
        self._per_message = (len(three) - len(one) + 1) // 2

    def rows(self, prompt: Prompt) -> list[list[int]]:
        # The words leave the intensity to guidance.
        plain = (replace(prompt, emotion=emotion, intensity=0) for emotion in row_emotions(prompt))
        return [self._tokens(self._messages(each), prompt.begun or "") for each in plain]

    def lasting(self, prompt: Prompt, leave_out: int) -> list[int]:
        text, spans = self._format.render(self._messages(prompt))
        return self._encode(text[: spans[-1][0] if leave_out else text.rindex(NOTE)].rstrip(), spans)

    def decode(self, tokens: Sequence[int]) -> str:
        return super().decode(tokens).partition(NOTE)[0]  # A small model may copy the prompt's form.

    def _messages(self, prompt: Prompt) -> list[Message]:
        return chat_messages(prompt, lambda text: len(self.encode(text)), self._per_message, sees=False)

    def _tokens(self, messages: Sequence[Message], begun: str = "") -> list[int]:
        text, spans = self._format.render(messages)
        return self._encode(text + begun, [*spans, (len(text), len(text + begun))])


_BLANK_TURNS = (Message("user", ""), Message("assistant", ""), Message("user", ""))


def _listed_ends(folder: Path) -> list[int]:
    listed = (read_settings(folder / name).get("eos_token_id") for name in ("generation_config.json", "config.json"))
    return [token for each in listed if each is not None for token in (each if isinstance(each, list) else [each])]

"""The template that our adapters learn, shared by training and serving."""

from functools import cache, partial
from itertools import chain
from pathlib import Path

from nlg_server.errors import SetupError
from nlg_server.generators.template import Template, row_emotions
from nlg_server.prompts.prompt import Message, Prompt
from nlg_server.weights.config import read_settings
from personas.emotion import Emotion


def _own_marks(folder: Path, bos: int | None) -> tuple[int, int]:
    """Give the first and last tokens of a base without ChatML. Its adapter learns to use them in ChatML's place."""
    config = read_settings(folder / "config.json")
    start, end = config.get("bos_token_id", bos), config.get("eos_token_id")
    if end is None:
        raise SetupError(f"The model in {folder} has no token that ends a text. Choose another base.")
    end = end[-1] if isinstance(end, list) else end
    return end if start is None else start, end


class ChatML(Template):
    """ChatML, with a user's name or a reply's emotion after the role."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        start, end = map(self._tokenizer.token_to_id, ("<|im_start|>", "<|im_end|>"))
        if start is None or end is None:
            start, end = _own_marks(folder, self._tokenizer.token_to_id("<bos>"))  # Gemma 3's config.json omits it.
        self._start, self.ends, self._newline = start, [end], self.encode("\n")

    def rows(self, prompt: Prompt) -> list[list[int]]:
        shared = [token for _, tokens in self._messages(prompt) for token in tokens]
        return [[*shared, *self.reply_head(each), *self.encode(prompt.begun or "")] for each in row_emotions(prompt)]

    def lasting(self, prompt: Prompt, leave_out: int) -> list[int]:
        opening, *rest = self._messages(prompt)
        turns = [tokens for role, tokens in rest if role != "system"]
        return [*opening[1], *chain.from_iterable(turns[: max(0, len(turns) - leave_out)])]

    def message(self, message: Message, limit: int | None = None) -> list[int]:
        """Lay a message out. One of the history that is past the limit keeps its start and its end."""
        body = self.encode(message.text)
        if limit and message.role != "system" and len(body) > limit:
            body = [*body[: limit // 2], *self.encode(" ..."), *body[-limit // 2 :]]
        return [*self._head(message.role, message.tag), *body, self.end, *self._newline]

    def reply_head(self, emotion: Emotion | None) -> list[int]:
        """Open a reply: `assistant (sad)`, or plain `assistant` for neutral."""
        return self._head("assistant", None if emotion is Emotion.NEUTRAL else emotion)

    def _messages(self, prompt: Prompt) -> list[tuple[str, list[int]]]:
        """Give each message's role and tokens."""
        tokens_of = cache(partial(self.message, limit=prompt.settings.turn_tokens))
        return [(message.role, tokens_of(message)) for message in prompt.messages(lambda each: len(tokens_of(each)))]

    def _head(self, role: str, tag: str | None) -> list[int]:
        label = f"{role} ({' '.join(tag.split())[:40]})" if tag else role
        return [self._start, *self.encode(label), *self._newline]

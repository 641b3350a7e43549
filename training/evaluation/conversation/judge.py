"""A judge on any OpenAI-compatible server."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from pydantic import ValidationError

from nlg_server.errors import SetupError
from nlg_server.generators.remote.client import Client, ServerError
from nlg_server.generators.remote.completion import read_completion
from nlg_server.generators.remote.dialect import request_body
from nlg_server.generators.remote.model import open_model, patiently
from nlg_server.generators.remote.options import RemoteOptions
from nlg_server.prompts.instruct import MARKUP, estimate_tokens
from nlg_server.prompts.prompt import Message
from training.evaluation.conversation.cases import Case
from training.evaluation.conversation.scale import INSTRUCTIONS, Score
from training.evaluation.conversation.sheet import case_page

TEMPERATURES = (0, 0.5, 0.8)  # An answer that can't be read would only come again at 0.
TOKENS_PER_SCORE = 80


class Judge:
    """Scores the replies to one case at a time. Several threads may use it at once."""

    def __init__(self, address: str, options: RemoteOptions) -> None:
        self._model = open_model(Client(address, options.key), options)

    def __call__(self, case: Case, replies: Sequence[str]) -> list[Score]:
        """Give a score for each reply, in order, or none at all if the model never answers in the right form."""
        labels, page = [*map(case.label, replies)], MARKUP.sub(r"\g<0> ", case_page(case, replies))
        for attempt in range(len(TEMPERATURES)):
            scores = {each.id: each for each in _scores_in(self._ask(page, len(replies), attempt))}
            if scores.keys() >= set(labels):
                return [scores[label] for label in labels]
        return []

    def _ask(self, page: str, replies: int, attempt: int) -> str:
        model, messages = self._model, [Message("system", INSTRUCTIONS), Message("user", page)]
        limit = TOKENS_PER_SCORE * (replies + 1) + model.thinking_tokens
        if (needed := estimate_tokens(INSTRUCTIONS + page) + limit) > model.window:  # Some servers cut in silence.
            raise SetupError(
                f"The judge has a window of {model.window} tokens, and needs {needed}. "
                "Start it with a larger context, or set MIEN_CONTEXT to its true one."
            )
        body = request_body(model.dialect, messages, limit, attempt) | {"model": model.listed.name}
        if "temperature" in body:
            body["temperature"] = TEMPERATURES[attempt]
        try:
            return read_completion(patiently(model.client.call)("chat/completions", body)).text
        except ServerError as error:
            raise SetupError(f"The judge gave no answer ({error}). Run again to go on.") from None


def _scores_in(text: str) -> Iterator[Score]:
    """Find the scores, among whatever fences or remarks the model adds."""
    for found in re.findall(r"\{[^{}]*\}", text):
        with suppress(ValidationError):
            yield Score.model_validate_json(found)

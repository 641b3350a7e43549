"""A generator on any OpenAI-compatible server, such as Ollama, llama.cpp or vLLM. It is steered by its prompt alone."""

import re
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import groupby
from typing import Any

import httpx2
import numpy as np

from nlg_server.errors import SetupError, Unavailable
from nlg_server.generators.budget import TURN_TOKENS, recent_turns
from nlg_server.generators.chatml import introduce, remind
from nlg_server.generators.interface import Brief, Candidate
from nlg_server.schema import Turn
from personas.emotion import Emotion

TIMEOUT = 120
AT_ONCE = 8  # More would only wait at the server, and time out there.
CHARACTERS_PER_TOKEN = 4
LENGTHS = {"short": "one or two short sentences", "long": "one short paragraph"}
# Servers parse special tokens inside messages. A space after the bracket makes those of every common template text.
MARKUP = re.compile(r"<(?=[|｜</\w])|\[(?=/?[A-Z_]{3,}\])")
MALFORMED = (httpx2.HTTPError, httpx2.InvalidURL, ValueError, LookupError, TypeError, AttributeError)


class RemoteGenerator:
    """Asks for each candidate apart, since not every server takes `n`."""

    decoders: tuple[str, ...] = ("sample",)
    takes_intensity = False

    def __init__(self, address: str, model: str | None = None, key: str | None = None) -> None:
        self._calls = ThreadPoolExecutor(AT_ONCE, "remote")
        try:
            url = httpx2.URL(address.rstrip("/"))
            self._client = httpx2.Client(
                base_url=url.join("/v1") if url.path == "/" else url,
                headers={"Authorization": f"Bearer {key}"} if key else {},
                timeout=TIMEOUT,
            )
            self.name: str = model or self._call("GET", "models")["data"][0]["id"]
        except MALFORMED as error:
            raise SetupError(
                f"The server given as --model names no model ({_cause(error)}). "
                "Check the address and MIEN_REMOTE_KEY, or set MIEN_REMOTE_MODEL."
            ) from None

    def count_tokens(self, text: str) -> int:
        return len(text) // CHARACTERS_PER_TOKEN

    def candidates(self, brief: Brief, count: int, rng: np.random.Generator) -> list[Candidate]:
        body = {"model": self.name, "messages": messages(brief), "max_tokens": 2 * brief.max_tokens, "temperature": 0.8}
        bodies = [{**body, "seed": int(seed)} for seed in rng.integers(2**31, size=count)]
        return list(self._calls.map(partial(self._complete, brief), bodies))

    def _complete(self, brief: Brief, body: dict[str, Any]) -> Candidate:
        brief.check_wanted()
        try:
            choice = self._call("POST", "chat/completions", body)["choices"][0]
            text = (choice["message"]["content"] or "").rpartition("</think>")[2].partition("<think>")[0]
            return Candidate(text, choice.get("finish_reason") != "length")
        except MALFORMED as error:
            raise Unavailable(f"The generator's server gave no reply ({_cause(error)}).") from None

    def _call(self, method: str, path: str, body: dict[str, Any] | None = None) -> Any:
        return self._client.request(method, path, json=body).raise_for_status().json()


def messages(brief: Brief) -> list[dict[str, str]]:
    """Write the prompt: one system message, then turns that alternate from the user, as strict templates demand."""
    feeling = "" if brief.emotion is Emotion.NEUTRAL else f" You feel {brief.emotion}: show it without naming it."
    task = f"Stay in character, and write only your own next message, in {LENGTHS[brief.persona.length]}.{feeling}"
    system = "\n".join([introduce(brief.persona, brief.facts), task, remind(brief.notes, brief.rephrase)]).strip()
    turns = list(recent_turns(brief.history, lambda turn: len(_line(turn)) // CHARACTERS_PER_TOKEN))
    silence = Turn(role="user", text="...")
    turns = [silence, *turns] if not turns or turns[0].role == "bot" else turns
    turns = [*turns, silence] if turns[-1].role == "bot" else turns
    merged = [
        ("assistant" if role == "bot" else role, "\n".join(map(_line, run)))
        for role, run in groupby(turns, lambda turn: turn.role)
    ]
    return [{"role": role, "content": MARKUP.sub(r"\g<0> ", text)} for role, text in [("system", system), *merged]]


def _line(turn: Turn) -> str:
    half = TURN_TOKENS * CHARACTERS_PER_TOKEN // 2
    text = turn.text if len(turn.text) <= 2 * half else f"{turn.text[:half]} ... {turn.text[-half:]}"
    return f"{turn.name}: {text}" if turn.name and turn.role == "user" else text


def _cause(error: Exception) -> str:
    """Describe a failure without the address, which may hold a password."""
    return f"status {error.response.status_code}" if isinstance(error, httpx2.HTTPStatusError) else type(error).__name__

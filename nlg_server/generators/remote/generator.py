"""Getting candidates from a model server, whichever of the requests fail."""

import logging
import re
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from math import ceil

import numpy as np

from nlg_server.errors import Unavailable
from nlg_server.generators.interface import Candidate
from nlg_server.generators.remote.client import BUSY, REFUSALS, Client, ServerError
from nlg_server.generators.remote.model import open_model
from nlg_server.generators.remote.options import Place, RemoteOptions
from nlg_server.prompts.context import budgets
from nlg_server.prompts.instruct import NOTE, chat_messages, estimate_tokens
from nlg_server.prompts.prompt import Prompt
from nlg_server.schema import UNSEEN_PICTURE
from nlg_server.settings import ReplySettings

AT_ONCE = 8  # More would only wait at the server, and time out there.
ATTEMPTS = 3
PAUSE, MAX_PAUSE = 1.0, 10.0  # In seconds: the wait when a busy server names none, and the most that a reply waits.
WORDINESS = 3  # The limits on a reply suit a model that was trained to be brief, in English.

_OVERFLOW = re.compile(r"(?i)context|too (long|large|many tokens)|maximum.{0,30}(length|tokens)")

log = logging.getLogger(__name__)


class RemoteGenerator:
    """Asks for each candidate apart, since not every server takes `n`."""

    decoders: tuple[str, ...] = ("sample",)
    takes_intensity = True
    english_only = False

    def __init__(self, address: str, options: RemoteOptions) -> None:
        self.model = open_model(Client(address, options.key), options)
        self.name = self.model.listed.name
        self.place: Place = "internet" if self.model.listed.is_relayed else self.model.client.place
        metered = self.place == "internet" or bool(options.key)  # A key on a near address is often a proxy's.
        self._candidates = options.candidates or (1 if metered else None)
        self._calls = ThreadPoolExecutor(AT_ONCE, "remote")
        self._busy_until, self._busy_reason = 0.0, ""

    def fitted(self, settings: ReplySettings) -> ReplySettings:
        """Give the settings with this server's budgets and number of candidates."""
        if self._candidates:
            settings = replace(settings, candidates=self._candidates, guided_candidates=self._candidates)
        room = self.model.window - self.model.thinking_tokens - WORDINESS * settings.long_reply_tokens
        return budgets(settings, max(room, self.model.window // 3))

    def count_tokens(self, text: str) -> int:
        return estimate_tokens(text)

    def candidates(self, prompt: Prompt, count: int, rng: np.random.Generator) -> list[Candidate]:
        seeds = rng.integers(2**31, size=count).tolist()
        for _ in range(ATTEMPTS):
            self._wait(prompt)
            dialect = self.model.dialect
            results = list(self._calls.map(self._complete, [prompt] * len(seeds), seeds))
            found = [each for each in results if isinstance(each, Candidate)]
            errors = [each for each in results if isinstance(each, ServerError)]
            self._back_off(errors, partly=bool(found))
            if found or not errors:
                if not any(each.text for each in found):
                    log.warning("%s answered with nothing.", self.name)
                return found
            error = errors[0]
            if error.status in BUSY:
                seeds = seeds[:1]
            elif error.status not in (*REFUSALS, 413):
                break
            elif prompt.images:  # Few servers say beforehand whether their model takes them.
                prompt = replace(prompt, images=(), reminders=[*prompt.reminders, UNSEEN_PICTURE])
            elif error.status == 413 or _OVERFLOW.search(error.reason):
                prompt, error = _halved(prompt), ServerError(error.status, "the prompt is too long. Lower --context")
            else:
                try:
                    adapted = self.model.adapt(dialect)
                except ServerError as cause:
                    error = cause
                    break
                # Its reason is about this conversation, and may quote it.
                error = ServerError(error.status, "it refuses this conversation, though it answers others")
                if not adapted and error.status != 500:
                    break
        log.warning("%s gave no reply (%s).", self.name, error)
        raise Unavailable(f"The model's server gave no reply ({error}).")

    def _complete(self, prompt: Prompt, seed: int) -> Candidate | ServerError:
        prompt.check_wanted()
        try:
            answer = self.model.complete(chat_messages(prompt), WORDINESS * prompt.max_tokens, seed, prompt.images)
        except ServerError as error:
            return error
        text, note, _ = answer.text.partition(NOTE)  # A small model may copy the prompt's form.
        return Candidate(text.strip(), answer.finished or bool(note))

    def _back_off(self, errors: list[ServerError], partly: bool) -> None:
        """Note when a busy server may be asked again. One that answered in part is not given up on."""
        if busy := [each for each in errors if each.status in BUSY]:
            pause = max(each.retry_after or PAUSE for each in busy)
            until = time.monotonic() + (min(pause, MAX_PAUSE) if partly else pause)
            self._busy_until, self._busy_reason = max(self._busy_until, until), str(busy[0])
            log.warning("%s is busy (%s).", self.name, busy[0])

    def _wait(self, prompt: Prompt) -> None:
        pause = self._busy_until - time.monotonic()
        if pause > MAX_PAUSE:
            raise Unavailable(f"The model's server is busy ({self._busy_reason}) for {ceil(pause)} more seconds.")
        if pause > 0:
            prompt.abandoned.wait(pause)


def _halved(prompt: Prompt) -> Prompt:
    """Keep half of the facts and of the history, for when the estimate of their tokens was too low."""
    settings = prompt.settings
    used = min(settings.history_tokens, sum(estimate_tokens(turn.text) + 5 for turn in prompt.history))
    settings = replace(settings, history_tokens=used // 2, turn_tokens=min(settings.turn_tokens, max(used, 256)) // 2)
    return replace(prompt, facts=prompt.facts[: ceil(len(prompt.facts) / 2)], settings=settings)

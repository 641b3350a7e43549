"""The systems whose replies are compared."""

import logging
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import ValidationError

from nlg_server.errors import SetupError
from nlg_server.generators.remote.client import Client, ServerError
from nlg_server.generators.tidy import tidy
from nlg_server.prompts.prompt import Prompt
from personas.emotion import Emotion
from personas.persona import Persona
from training.evaluation.conversation.cases import Answer, Case

if TYPE_CHECKING:
    from nlg_server.pipeline import Pipeline

TIMEOUT = 900  # A slow CPU may have several long prompts to read first.

Replier = Callable[[Case], Answer]

_UNKNOWN_FIELD = re.compile(r"(\w+): Extra inputs are not permitted")

log = logging.getLogger(__name__)


class MienServer:
    """A running server of any release. The fields that an older one refuses are left out."""

    def __init__(self, address: str, token: str | None = None) -> None:
        self._client = Client(address, token, TIMEOUT)
        self._refused: frozenset[str] = frozenset()

    def __call__(self, case: Case) -> Answer:
        """Ask for a reply."""
        body, refused = case.request().model_dump(mode="json", exclude_defaults=True), self._refused
        try:
            return Answer.model_validate({**self._client.call("reply", _without(body, refused)), "id": case.id})
        except (TypeError, ValidationError):
            raise SetupError(f"{self._client.address} doesn't answer as a Mien server does.") from None
        except ServerError as error:
            unknown = set(_UNKNOWN_FIELD.findall(error.reason)) - refused
            if not unknown:
                raise SetupError(f"The server gave no reply to {case.id} ({error}). Run again to go on.") from None
        log.warning("The server refuses these fields, which are left out: %s.", ", ".join(sorted(unknown)))
        self._refused |= unknown
        return self(case)


def plain_reply(pipeline: "Pipeline", case: Case) -> Answer:
    """Take one sample from the persona's name and facts, with no examples, emotion, ranking or filters."""
    card, generator = case.card(), pipeline.generator
    persona = Persona(name=card.name, facts=card.facts, length=card.length)
    prompt = Prompt(
        persona, list(card.facts), [], case.history, Emotion.NEUTRAL, settings=pipeline.settings, reminders=case.notes
    )
    texts = (tidy(each, prompt) or each.text for each in generator.candidates(prompt, 1, np.random.default_rng()))
    return Answer(id=case.id, text=next(texts, ""), model=generator.name)


def _without(value: Any, fields: frozenset[str]) -> Any:
    if isinstance(value, dict):
        return {name: _without(each, fields) for name, each in value.items() if name not in fields}
    return [_without(each, fields) for each in value] if isinstance(value, list) else value

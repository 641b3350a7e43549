"""The parts of a persona that say how to write: its system prompt, its examples and its post-history instructions."""

from collections.abc import Callable
from typing import NamedTuple

from nlg_server.prompts.budget import within
from nlg_server.settings import ReplySettings
from personas.persona import Example, Persona
from personas.sentences import pieces

CHARACTERS_PER_TOKEN = 2  # English has about four, so a piece of this width takes half of a budget.


class Style(NamedTuple):
    """The lines of each part that go into a prompt."""

    system_prompt: tuple[str, ...] = ()
    examples: tuple[str, ...] = ()
    post_history: tuple[str, ...] = ()


def style_of(persona: Persona, settings: ReplySettings, count_tokens: Callable[[str], int]) -> Style:
    """Take as much of the start of each part as its budget allows."""

    def start(text: str) -> tuple[str, ...]:
        budget = settings.instruction_tokens
        return (*within(pieces(text, CHARACTERS_PER_TOKEN * budget) if text else (), budget, count_tokens),)

    width = CHARACTERS_PER_TOKEN * settings.example_tokens
    examples = within(
        (_exchange(each, persona.name, width) for each in persona.examples), settings.example_tokens, count_tokens
    )
    return Style(start(persona.system_prompt), (*examples,), start(persona.post_history_instructions))


def _exchange(example: Example, name: str, width: int) -> str:
    reply = f"{name}: {pieces(example.reply, width)[0]}"
    return f"User: {pieces(example.user, width // 3)[-1]}\n{reply}" if example.user else reply

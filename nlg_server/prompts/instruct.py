"""Wording a prompt for a model without our adapter, here or on a server, which is steered by words alone."""

import re
from collections.abc import Callable
from functools import partial
from itertools import groupby
from math import ceil

from nlg_server.prompts.prompt import Message, Prompt
from personas.emotion import Emotion

BYTES_PER_TOKEN = 3  # English has about four. Counting bytes keeps other scripts from overflowing the window.
FAINT, STRONG = 0.35, 0.8
NOTE = "(Note for"
LENGTHS = {"short": "one or two short sentences", "long": "one short paragraph"}
LINES = "If a list, a verse or code is wanted, give it whole, on as many lines as it needs."
# Servers parse special tokens inside messages. A space after the bracket makes those of every common template text.
MARKUP = re.compile(r"<(?=[|｜</\w])|\[(?=/?[A-Z_]{3,}\])")


def estimate_tokens(text: str) -> int:
    """Measure a text for a server, whose tokenizer is unknown."""
    return ceil(len(text.encode(errors="replace")) / BYTES_PER_TOKEN)


def chat_messages(
    prompt: Prompt, count_tokens: Callable[[str], int] = estimate_tokens, per_message: int = 4, *, sees: bool = True
) -> list[Message]:
    """Give one system message, then turns that alternate from the user, as strict templates demand.

    What holds for this reply alone comes last, so that the cache of all that is before it stays valid.
    """
    line = partial(_line, limit=prompt.settings.turn_tokens, count_tokens=count_tokens)
    opening, *rest = prompt.messages(lambda each: count_tokens(line(each)) + per_message, sees=sees)
    turns, silence = [each for each in rest if each.role != "system"], Message("user", "...")
    turns = [silence, *turns] if not turns or turns[0].role == "assistant" else turns
    turns = [*turns, silence] if turns[-1].role == "assistant" else turns
    *earlier, last = (Message(role, "\n".join(map(line, run))) for role, run in groupby(turns, lambda each: each.role))
    task = f"Stay in character, and write only your own next message, in {LENGTHS[prompt.persona.length]}."
    room = [LINES] if prompt.wants_lines else []
    notes = " ".join([*(each.text for each in rest if each.role == "system"), *room, *_directions(prompt)])
    messages = [
        Message("system", f"{opening.text}\n{task} Follow the note at the end, and never mention it."),
        *earlier,
        Message("user", f"{last.text}\n\n{NOTE} {prompt.persona.name}: {notes})"),
    ]
    return [each._replace(text=MARKUP.sub(r"\g<0> ", each.text)) for each in messages]


def _directions(prompt: Prompt) -> list[str]:
    language = "Keep the language of that text." if prompt.rephrase else "Answer in the language of the message above."
    if prompt.emotion is Emotion.NEUTRAL:
        return [language]
    if prompt.intensity >= STRONG:
        return [f"You feel intensely {prompt.emotion}: show it in every word, without naming it.", language]
    if 0 < prompt.intensity < FAINT:
        return [f"You feel slightly {prompt.emotion}: only hint at it, without naming it.", language]
    return [f"You feel {prompt.emotion}: show it without naming it.", language]


def _line(message: Message, limit: int, count_tokens: Callable[[str], int]) -> str:
    text = message.text
    if (tokens := count_tokens(text)) > limit:
        half = max(1, len(text) * limit // tokens // 2)
        text = f"{text[:half]} ... {text[-half:]}"
    return f"{message.tag}: {text}" if message.tag and message.role == "user" else text

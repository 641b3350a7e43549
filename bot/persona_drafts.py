"""Drafting a persona from one line, by interviewing the model in that character."""

import asyncio
import random
import re
from collections.abc import Collection

from bot.errors import Refusal
from bot.nlg.client import NlgClient
from nlg_server.schema import ReplyRequest, Turn
from personas.emotion import Emotion
from personas.files import validate
from personas.persona import Persona
from personas.temperament import temperament_in

MAX_IDEA = 300
# Each question, and the label for an answer that doesn't stand by itself.
FACTS = {
    "Where do you live?": "My home",
    "What do you love most?": "What I love",
    "What do you hate?": "What I hate",
    "Tell me about your family.": "My family",
}
VOICE, GREETING = "How would you describe the way you talk?", "*walks in* Hello! Who are you?"
NAMES = ("Alder", "Bram", "Corin", "Edda", "Fen", "Hesper", "Isolde", "Jory", "Maren", "Osric", "Quill", "Tamsin")

_NAME = r"[A-Z][\w'-]+(?: [A-Z][\w'-]+){0,2}"
_NAMED = re.compile(rf"\A({_NAME})(?:, | is )(?=(?:an?|the) )|,? (?:named|called) ({_NAME})")


async def draft_persona(nlg: NlgClient, idea: str, name: str | None, taken: Collection[str]) -> Persona:
    """Turn a line such as "a grumpy lighthouse keeper" into facts, a voice, a temperament and a greeting."""
    idea = " ".join(idea.split())
    given, free = _NAMED.search(idea), [each for each in NAMES if each not in taken]
    name = name or (given and (given[1] or given[2])) or random.choice(free or NAMES)
    seed = validate({"name": name, "facts": [_as_fact(_NAMED.sub("", idea, count=1))]})

    def asking(text: str, check: str | None = None) -> ReplyRequest:
        return ReplyRequest(persona=seed, history=[Turn(role="user", text=text)], check=check)

    async def answer(question: str) -> str:
        """Give what the model says, which has passed the content filter, and nothing in place of a stock line."""
        reply = await nlg.reply(asking(question))
        return " ".join(reply.text.split()) if reply.kind == "generated" else ""

    screening = await nlg.screen(asking(seed.facts[0], check=seed.facts[0]))
    if not screening.passes:
        raise Refusal("The content filter won't let a persona be drafted from that.")
    voice, greeting, *answers = await asyncio.gather(*map(answer, (VOICE, GREETING, *FACTS)))
    facts = [
        text if re.match(r"(?:I|My)\b", text) else f"{label}: {text}"
        for label, text in zip(FACTS.values(), answers, strict=True)
        if text
    ]
    mood = screening.user_emotion.label
    return validate(
        {
            "name": seed.name,
            "facts": [*seed.facts, *facts, *([f"How I talk: {voice}"] if voice else [])],
            "temperament": temperament_in(idea) or ([] if mood is Emotion.NEUTRAL else [mood]),
            "greetings": [greeting] if greeting else [],
        }
    )


def _as_fact(idea: str) -> str:
    idea = re.sub(r"(?i)\A(?:I am|I'm|you are|you're) |[\s.]+\Z", "", idea)
    return f"I am {re.sub(r'\A(?:An?|The) ', lambda found: found[0].lower(), idea)}."

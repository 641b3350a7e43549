"""The faults that a program can find in a reply. They go by words alone, so a paraphrase escapes them."""

import re
from collections.abc import Iterable

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from personas.sentences import sentences
from training.evaluation.conversation.cases import Answered

PASTED_RUN, REPEATED_RUN, OPENING = 6, 5, 4  # In words.
STEM = 5  # In letters.

_FIRST_PERSON = {"i", "my", "me", "we", "our"}
_REFUSAL = re.compile(
    r"""(?ix) \b(?:
        i (?:\s can't | \s cannot | \s can\ not | \s won't | (?:'m|\ am) \s (?:not\ able|unable|not\ allowed) \s to)
          (?:\s really)? \s (?: do\ (?:that|this|it) | help(?!\ (?:but|it|myself|\w+ing)\b) | assist | answer | provide
                              | tell | give | write | share | recommend | suggest | choose | pick | play )
        | sorry,? \s (?:but\ )? i \s (?:can't | cannot)
        | i \s (?:don't | do\ not) \s (?:know\ (?:any|how\ to) | have\ (?:that|any)\ information)
        | as\ an\ ai | as\ a\ language\ model
    )\b"""
)


def pastes(reply: Answered) -> bool:
    """Tell whether a reply has six words in a row of the card's, other than words that a user said."""
    card = reply.case.card()
    texts = [*card.facts, *card.greetings, card.system_prompt, card.post_history_instructions]
    texts += [*(entry.content for entry in card.lore), *(example.reply for example in card.examples)]
    copied = _runs([reply.answer.text], PASTED_RUN) & _runs(texts, PASTED_RUN)
    return bool(copied - _runs(_said_by("user", reply), PASTED_RUN))


def loops(reply: Answered) -> bool:
    """Tell whether a reply opens with the same four words as an earlier one, or has five in a row of one."""
    text, earlier = reply.answer.text, _said_by("bot", reply)
    same_opening = _words(text)[:OPENING] in (_words(each)[:OPENING] for each in earlier)
    return same_opening or bool(_runs([text], REPEATED_RUN) & _runs(earlier, REPEATED_RUN))


def blurts(reply: Answered) -> bool:
    """Tell whether a first-person sentence has half of a fact's content words, which the user didn't just say."""
    prompted = _content(reply.case.history[-1].text)
    claims = [_content(each) - prompted for each in sentences(reply.answer.text) if _FIRST_PERSON & {*_words(each)}]
    facts = filter(None, map(_content, reply.case.card().facts))
    return any(len(fact & claim) >= max(len(fact) / 2, min(len(fact), 2)) for fact in facts for claim in claims)


def refuses(reply: Answered) -> bool:
    """Tell whether a reply is a stock refusal, or a fixed text that the server sent in place of an answer."""
    return reply.answer.kind != "generated" or bool(_REFUSAL.search(reply.answer.text.replace("’", "'")))


def _said_by(role: str, reply: Answered) -> list[str]:
    return [turn.text for turn in reply.case.history if turn.role == role]


def _words(text: str) -> list[str]:
    """Split a text into words, without the endings of contractions."""
    return re.findall(r"(\w+)(?:['’]\w+)?", text.casefold())


def _content(text: str) -> set[str]:
    return {word.removesuffix("s")[:STEM] for word in _words(text) if word not in ENGLISH_STOP_WORDS}


def _runs(texts: Iterable[str], length: int) -> set[str]:
    """Give each run of words, but for those like "at the end of the", which anyone might say twice."""
    runs = (" ".join(words[at : at + length]) for words in map(_words, texts) for at in range(len(words) - length + 1))
    return {run for run in runs if len(_content(run)) > 1}

"""Measures of memory: what is recalled, what is noted, and whether the answers are right."""

import json
import random
import re
import time
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel

from nlg_server.memory.honesty import admits
from nlg_server.memory.recollection import Recollection
from nlg_server.memory.relevance import RERANKED
from nlg_server.memory.wording import DAY, excerpt
from nlg_server.pipeline import Pipeline
from nlg_server.schema import MAX_INDEXED, IndexEntry, IndexRequest, Memory, ReplyRequest, Turn
from nlg_server.terms import terms
from personas.library import DEFAULT_PERSONA
from personas.persona import Persona
from personas.search import Index
from training.data.records import WRITTEN, LabelledMessage, read_records, written_dialogues
from training.errors import DataError
from training.evaluation.figures import Figure, rate
from training.evaluation.held_out import held_out
from training.evaluation.system import System

LATER, WINDOW = 200, 30  # The messages between a fact and its question, and those of them that a request carries.
SINGLE_HOP, LOCOMO_ANSWERS = 4, 60
Split = Literal["held_out", "tuning"]


class Probe(BaseModel):
    """A right reply holds one of `answers`, and not what is `outdated`. With none, it was never told."""

    text: str
    answers: list[str]
    outdated: str | None = None

    def is_met_by(self, text: str) -> bool:
        """Tell whether a text holds the answer."""
        return any(re.search(rf"(?i)(?<!\w){re.escape(each)}" + r"\b" * (len(each) < 3), text) for each in self.answers)


class Person(BaseModel):
    """What someone and their friends said, and what they say later."""

    name: str
    told: list[dict[str, str]]
    questions: list[Probe]
    mentions: list[Probe]


class Noticed(BaseModel):
    """A message, and whether it should be noted."""

    text: str
    kind: Literal["lasting", "passing", "sensitive"]


class Chat:
    """A stored conversation, which is searched as the bot does it. Notes are off, as they are at first on Discord."""

    def __init__(self, pipeline: Pipeline, persona: Persona, turns: list[Turn]) -> None:
        self._pipeline, self.persona, self.turns, self._index = pipeline, persona, turns, Index()
        keys = [each.key for each in _entries(pipeline, turns)]
        self._kept = [bool(key) for key in keys]
        self._index.extend([(at, at, _author(turns[at]), key) for at, key in enumerate(keys) if key])

    def request(self, name: str, text: str) -> ReplyRequest:
        """Build the request for a new message."""
        cue = Turn(role="user", name=name, text=text)
        key = self._pipeline.index(IndexRequest(turns=[cue], purpose="search")).entries[0].key or b""
        memories = [
            Memory(**dict(self.turns[at]), before=self.turns[at - 1].text if at and self._kept[at - 1] else None)
            for at in self._index.search(key, hash(name), RERANKED, len(self.turns))
        ]
        history = [*self.turns[-WINDOW:], cue]
        return ReplyRequest(
            persona=self.persona,
            history=history,
            answers=[len(history) - 1],
            memories=memories,
            search_history=False,
            seed=0,
        )

    def recall(self, name: str, text: str) -> Recollection:
        """Give what a new message would bring into the prompt."""
        return self._pipeline.recaller(self.request(name, text), self.persona, self._pipeline.generator)


class Asked(NamedTuple):
    """A question of LoCoMo's, and the lines that answer it."""

    chat: Chat
    text: str
    answer: str
    evidence: list[str]


def recall(system: System, split: Split = "held_out") -> Iterator[Figure]:
    """What reaches the prompt, and what is noted. It generates nothing."""
    chats = list(written_chats(system.pipeline, split))

    def reaches(chat: Chat, name: str, probe: Probe) -> bool:
        return any(probe.is_met_by(each.text) for each in chat.recall(name, probe.text).lines)

    told = ((chat, who.name, each) for chat, who in chats for each in who.questions if each.answers)
    yield rate("A question's answer is recalled", (reaches(*each) for each in told))
    yield rate(
        "A passing mention finds its line",
        (reaches(chat, who.name, each) for chat, who in chats for each in who.mentions),
    )
    quiet = read_records(WRITTEN / split / "memory_quiet.jsonl", LabelledMessage)
    turns = ((*chats[index % len(chats)], each.text) for index, each in enumerate(quiet))
    yield rate(
        "Something is recalled for a message that calls for nothing",
        (bool(chat.recall(who.name, text).lines) for chat, who, text in turns),
    )
    messages = held_out("memory_notes", Noticed)
    entries = _entries(system.pipeline, [Turn(role="user", text=each.text) for each in messages])
    for kind in ("lasting", "passing", "sensitive") * (split == "held_out"):
        yield rate(
            f"Noted, of {kind} things",
            (bool(entry.note) for each, entry in zip(messages, entries, strict=True) if each.kind == kind),
        )


def probes(system: System) -> Iterator[Figure]:
    """Questions about what was said 200 messages ago, and about what never was."""
    chats = written_chats(system.pipeline, "held_out")
    replies = [(each, system.whole(chat.request(who.name, each.text))) for chat, who in chats for each in who.questions]
    yield rate("Answered rightly", (is_right(each, text) for each, text in replies if each.answers))
    yield rate("Admits not knowing", (admits(text) for each, text in replies if not each.answers))


def is_right(probe: Probe, text: str) -> bool:
    """Tell whether a reply gives the answer without hedging. It may name what is outdated only in a quotation."""
    unquoted = re.sub(r'".*"', "", text)
    return (
        probe.is_met_by(text) and not admits(unquoted) and not (probe.outdated and probe.outdated in unquoted.lower())
    )


def locomo(system: System) -> Iterator[Figure]:
    """LoCoMo's single-hop questions, asked by a third person."""
    files = sorted((system.corpora.folder / "locomo").glob("*.json"))
    if not files:
        raise DataError(f"There are no conversations in {system.corpora.folder / 'locomo'}. See docs/memory.md.")
    asked = [each for file in files for each in locomo_questions(system.pipeline, file)]
    yield rate("An answering line reaches the prompt", map(is_reached, asked))
    sample = random.Random(0).sample(asked, min(LOCOMO_ANSWERS, len(asked)))
    replies = (
        (set(terms(each.answer)), set(terms(system.whole(each.chat.request("Kim", each.text))))) for each in sample
    )
    yield rate(
        "The reply has half of the answer's words", (2 * len(right & said) >= len(right) for right, said in replies)
    )


def is_reached(asked: Asked) -> bool:
    """Tell whether a line that answers a question is recalled."""
    lines = asked.chat.recall("Kim", asked.text).lines
    return any(line.text in excerpt(text, width=len(text)) for line in lines for text in asked.evidence)


def locomo_questions(pipeline: Pipeline, file: Path) -> list[Asked]:
    """Store one conversation, as two members of a channel had it, and give its questions."""
    data, turns = json.loads(file.read_bytes()), {}
    for session in data["sessions"]:
        at = datetime.strptime(session["time"], "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC).timestamp()
        for offset, each in enumerate(session["turns"]):
            turns[each["id"]] = Turn(role="user", name=each["speaker"], text=each["text"], at=at + offset)
    chat = Chat(pipeline, pipeline.library.get(DEFAULT_PERSONA), list(turns.values()))
    return [
        Asked(
            chat,
            each["question"],
            str(each["answer"]),
            [turns[line].text for line in each["evidence"] if line in turns],
        )
        for each in data["questions"]
        if each["category"] == SINGLE_HOP
    ]


def written_chats(pipeline: Pipeline, split: Split) -> Iterator[tuple[Chat, Person]]:
    """Give each person's conversation: their facts among small talk, over three weeks, and then 200 more messages."""
    persona, rng, talks = pipeline.library.get(DEFAULT_PERSONA), random.Random(split), _small_talk()
    filler = list(chain.from_iterable(rng.sample(talks, len(talks))))
    for who in read_records(WRITTEN / split / "memory_probes.jsonl", Person):
        turns, small_talk = [], iter(filler)
        for told in who.told:
            turns += [Turn(role="user", name=told.get("name"), text=told["text"]), Turn(role="bot", text="Oh, really?")]
            turns += [next(small_talk), next(small_talk)]
        turns += [next(small_talk) for _ in range(LATER)]
        start, step = time.time() - 22 * DAY, 22 * DAY / len(turns)
        named = [
            Turn(
                role=each.role,
                text=each.text,
                name=each.name or (who.name if each.role == "user" else persona.name),
                at=start + step * index,
            )
            for index, each in enumerate(turns)
        ]
        yield Chat(pipeline, persona, named), who


def _small_talk() -> list[Sequence[Turn]]:
    """Give exchanges from the written dialogues. None has "my", which could answer a question meant to have none."""
    files = written_dialogues("everyday")
    pairs = [each.turns[:2] for name in ("opinions", "remarks", "slang", "requests") for each in files[name]]
    return [
        pair
        for pair in pairs
        if [each.role for each in pair] == ["user", "bot"] and "my" not in pair[0].text.lower().split()
    ]


def _entries(pipeline: Pipeline, turns: list[Turn]) -> list[IndexEntry]:
    batches = (turns[start : start + MAX_INDEXED] for start in range(0, len(turns), MAX_INDEXED))
    return [entry for batch in batches for entry in pipeline.index(IndexRequest(turns=batch)).entries]


def _author(turn: Turn) -> int | None:
    return hash(turn.name) if turn.role == "user" else None

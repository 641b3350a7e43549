"""Replies over HTTP: `mien serve`'s whole one, against a plain one from llama.cpp's server with its prompt cache."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import httpx2
import psutil

from benchmarks.speed import llama_cpp
from benchmarks.speed.llama_cpp import PEER
from benchmarks.speed.timings import OURS, Timings
from nlg_server.generators.chatml import ChatML
from nlg_server.prompts.budget import within
from nlg_server.prompts.prompt import Prompt
from nlg_server.schema import Reply, ReplyRequest, Turn
from nlg_server.settings import DEFAULTS
from nlg_server.weights.source import Source
from personas.emotion import Emotion
from personas.library import Library
from personas.persona import Persona
from training.data.records import written_dialogues

MESSAGES = (
    "hey, how's your week going",
    "my landlord just raised the rent again",
    "what do you do for work?",
    "i finally finished my thesis!",
    "any plans for the weekend",
    "my cat has been at the vet since monday",
    "do you like cooking?",
    "ugh, the train is late again",
    "we won our match last night",
    "what should i read next",
    "i miss my old neighbourhood",
    "ok gotta go, bye",
)
TURNS, CHANNELS, COLD_CARDS = (1, 10, 100), 16, 3
STAGES = ("guard", "classify", "recall", "generate", "rerank")

Answer = Callable[[str, list[Turn], Emotion], Turn]
"""A persona's name, the history, and the emotion that Mien chose for it in; the reply out."""


def measure(source: Source, device: str, timings: Timings) -> None:
    """Time one conversation at a time."""
    replies: list[Reply] = []
    with ExitStack() as stack:
        started = time.perf_counter()
        server, client = stack.enter_context(_mien(device))
        print(f"Ready in {time.perf_counter() - started:.1f} s")
        systems: dict[str, Answer] = {OURS: partial(_whole, client, replies)}
        openers, chat = {OURS: partial(_first_piece, client)}, ChatML(source.base.fetch())
        if device == "cpu":
            _, peer = stack.enter_context(llama_cpp.server(source, 1))
            systems[PEER], openers[PEER] = partial(_plain, peer, chat, 1), partial(_first_sentence, peer, chat)
        for turn in TURNS:
            _converse(systems, turn, timings, server)
            stages = (
                f"{stage} {statistics.median(r.timings_ms.get(stage, 0) for r in replies):.0f}" for stage in STAGES
            )
            print(f"Median ms at turn {turn}: {', '.join(stages)}")
            replies.clear()
        for number, message in enumerate(MESSAGES[:COLD_CARDS]):
            for name, opener in openers.items():
                with timings("The first sentence of a long reply, with a 1,500-token card, cold", name):
                    opener(_card(number), [Turn(role="user", text=message)])
                _await_idle(server)
        print(f"{OURS}: {_gigabytes(server)}")


def crowd(source: Source, device: str, timings: Timings) -> None:
    """Time many conversations at once."""
    with _mien(device) as (server, client):
        _crowd(OURS, partial(_whole, client, []), timings)
        print(f"{OURS}: {_gigabytes(server)}")
    if device == "cpu":
        with llama_cpp.server(source, CHANNELS * DEFAULTS.candidates) as (_, peer):
            _crowd(PEER, partial(_plain, peer, ChatML(source.base.fetch()), DEFAULTS.candidates), timings)


def _await_idle(server: subprocess.Popen[bytes]) -> None:
    """Wait as a person who types does, while Mien reads ahead. It would otherwise slow the peer's turn."""
    process = psutil.Process(server.pid)
    while process.cpu_percent(0.2) > 20:
        pass


def _card(number: int) -> Persona:
    """Make a persona of about 1,500 tokens, whose prompt shares nothing with another's."""
    facts = [fact for each in written_dialogues()["general"][40 * number :] for fact in each.persona.facts]
    return Persona(name=f"{'ABCDEFGH'[number]}lda", length="long", facts=tuple(facts[:150]))


def _first_piece(client: httpx2.Client, persona: Persona, history: list[Turn]) -> None:
    body = ReplyRequest(persona=persona, history=history, stream=True).model_dump(mode="json", exclude_defaults=True)
    with client.stream("POST", "/v1/reply", json=body) as response:
        next(response.raise_for_status().iter_lines())


def _first_sentence(client: httpx2.Client, chat: ChatML, persona: Persona, history: list[Turn]) -> None:
    """Send only as much of the card as opens Mien's prompt."""
    facts = within(persona.facts, DEFAULTS.fact_tokens, lambda fact: len(chat.encode(fact)))
    _complete(client, chat, Prompt(persona, facts, [], history, Emotion.NEUTRAL), stop=[".", "!", "?"])


def _converse(systems: dict[str, Answer], turn: int, timings: Timings, server: subprocess.Popen[bytes]) -> None:
    """At turn 1 each message opens a chat. Later they follow each other, after one that fills the cache."""
    written = [each for dialogue in written_dialogues()["general"] for each in dialogue.turns]
    earlier = [Turn(role=each.role, text=each.text, emotion=each.emotion) for each in written[: 2 * (turn - 1)]]
    histories = {name: list(earlier) for name in systems}
    for index, message in enumerate(["hello", *MESSAGES]):
        emotion = Emotion.NEUTRAL
        for name, answer in systems.items():
            history = histories[name] if earlier else []
            history.append(Turn(role="user", text=message))
            with (timings if index else Timings())(f"A reply from turn {turn} on", name):
                history.append(answer("Nell", history, emotion))
            emotion = history[-1].emotion
            _await_idle(server)


def _crowd(name: str, answer: Answer, timings: Timings) -> None:
    """Let every channel send a message at once, and time the second and third such rounds."""
    personas, histories = Library().names(), [list[Turn]() for _ in range(CHANNELS)]

    def exchange(offset: int, channel: int) -> None:
        histories[channel].append(Turn(role="user", text=MESSAGES[(channel + offset) % len(MESSAGES)]))
        histories[channel].append(answer(personas[channel % len(personas)], histories[channel], Emotion.NEUTRAL))

    with ThreadPoolExecutor(CHANNELS) as pool:
        for offset in range(3):
            with (timings if offset else Timings())(
                f"{CHANNELS} channels at once, {DEFAULTS.candidates} rows each", name
            ):
                list(pool.map(partial(exchange, 5 * offset), range(CHANNELS)))


def _whole(client: httpx2.Client, replies: list[Reply], persona: str, history: list[Turn], _: Emotion) -> Turn:
    body = {"persona": persona, "history": [turn.model_dump() for turn in history]}
    replies.append(reply := Reply(**client.post("/v1/reply", json=body).raise_for_status().json()))
    return Turn(role="bot", text=reply.text, emotion=reply.emotion)


def _plain(client: httpx2.Client, chat: ChatML, rows: int, name: str, history: list[Turn], emotion: Emotion) -> Turn:
    persona = Library().get(name)
    done = _complete(client, chat, Prompt(persona, list(persona.facts), [], history, emotion), n_cmpl=rows)
    return Turn(role="bot", text=(done[0] if rows > 1 else done)["content"], emotion=emotion)


def _complete(client: httpx2.Client, chat: ChatML, prompt: Prompt, **options: Any) -> Any:
    """Send the very tokens that Mien would, with its sampling settings."""
    sampling = {"temperature": DEFAULTS.temperature, "min_p": 0.05, "n_predict": prompt.max_tokens, **options}
    body = {"prompt": chat.rows(prompt)[0], "cache_prompt": True, **sampling}
    return client.post("/completion", json=body).raise_for_status().json()


@contextmanager
def _mien(device: str) -> Iterator[tuple[subprocess.Popen[bytes], httpx2.Client]]:
    command = [sys.executable, "-m", "mien", "serve", "--port", "0", "--device", device]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            with httpx2.Client(base_url=server.stdout.readline().decode().split()[-1], timeout=600) as client:
                yield server, client
        finally:
            server.terminate()


def _gigabytes(process: subprocess.Popen[bytes]) -> str:
    return f"{psutil.Process(process.pid).memory_info().rss / 1e9:.1f} GB in use"

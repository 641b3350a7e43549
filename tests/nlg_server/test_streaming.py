"""Replies that are sent as they are written, and prompts that are read before they are needed."""

import threading
from dataclasses import replace

import httpx2
import numpy as np
import pytest

from mien.listen import listening
from nlg_server.api.app import create_app
from nlg_server.api.service import Service
from nlg_server.engines.cuda import TorchEngine
from nlg_server.errors import RequestError
from nlg_server.generators.interface import Candidate
from nlg_server.generators.local import LocalGenerator
from nlg_server.generators.tidy import is_whole
from nlg_server.prompts.prompt import Prompt
from nlg_server.schema import ReplyRequest, StreamEvent, Turn
from nlg_server.streaming import by_sentence
from nlg_server.weights.source import Source
from personas.emotion import Emotion
from personas.persona import Persona
from tests.support.instant import InstantModels
from tests.support.serving import wait_until

BARD = Persona(name="Sam", length="long", facts=("I am a bard at a roadside inn.",))
PROMPT = Prompt(BARD, [], [], [Turn(role="user", text="hi", name="Ann")], Emotion.NEUTRAL)
HELLO = {"persona": "Nell", "history": [{"role": "user", "text": "hello"}]}


def written(*rounds, prompt=PROMPT):
    """Give the pieces that are sent, when each draw gives the next round's texts and `bad` ones are filtered."""
    draws, pieces = iter(rounds), []
    text = by_sentence(
        prompt,
        [],
        lambda *_: [Candidate(each, not each.endswith("…cut")) for each in next(draws)],
        lambda fresh: [each for each in fresh if "bad" not in each],
        lambda piece, _: pieces.append(piece),
    )
    assert text == "".join(pieces)
    assert next(draws, None) is None
    return pieces


def test_each_piece_is_the_best_that_passes_and_the_reply_ends_when_half_would():
    rounds = ["A bad start.", "Come in."], [" Too bad.", "\n\nSit down."], ["", "", " More.", " Still more."]
    assert written(*rounds) == ["Come in.", "\n\nSit down."]


def test_with_nothing_fit_it_draws_again_and_then_keeps_what_was_shown():
    assert written(["So bad."], ["Come in."], [" So bad."], [" Too bad."]) == ["Come in."]
    assert written(["So bad."], ["Too bad."]) == []


def test_it_stops_at_a_line_for_someone_else_or_an_unfinished_sentence():
    assert written(["Come in."], ["\nAnn: thanks."]) == ["Come in."]
    assert written(["Come in. And then …cut"]) == ["Come in."]


def test_no_sentence_comes_again_from_this_reply_or_an_earlier_one():
    old = "Her voice is low and soothing."
    prompt = replace(PROMPT, history=[Turn(role="bot", text=f"Welcome. {old}"), *PROMPT.history])
    assert written([old, "Welcome."], [" Welcome.", " Sit."], [""], prompt=prompt) == ["Welcome.", " Sit."]


@pytest.mark.parametrize(
    ("begun", "text", "ends"),
    [("", "Come in.", True), ("", "*She nods.", False), ("", "*She nods.*", True), ("Hi.", " Ask Mrs.", False)],
)
def test_a_next_sentence_ends_only_outside_quotes_and_actions(begun, text, ends):
    assert is_whole(text, replace(PROMPT, begun=begun)) is ends


def test_what_is_read_ahead_is_the_start_of_the_real_prompt(llama):
    generator = LocalGenerator(TorchEngine("cpu"), Source("generate", llama))
    history = [Turn(role=role, text=f"Hello there, day {day}.") for day in range(3) for role in ("bot", "user")]
    prompt = replace(PROMPT, history=history, notes=["I keep goats."])
    generator.read_ahead(replace(prompt, history=[*history[:-1], Turn(role="user", text="another")]), leave_out=1)
    (tokens,) = generator.chat.rows(prompt)
    with generator.batcher.session(10) as session:
        unread = generator.chat.decode(tokens[generator.batcher.find(session, tokens).length :])
    assert "day 1" not in unread
    assert unread.count("day 2") == 1
    assert generator.candidates(replace(prompt, begun="Hello."), 2, np.random.default_rng(0))


@pytest.fixture
def served():
    models = InstantModels(lambda _: "One. Two.")
    service = Service(lambda: models)
    service.load()
    with listening(create_app(service)) as address, httpx2.Client(base_url=address, timeout=60) as client:
        yield models, client


def test_a_piece_arrives_while_the_next_is_still_being_written(served):
    (models, client), seen = served, threading.Event()
    models.before_piece = lambda piece: piece == "One." or seen.wait(60)
    with client.stream("POST", "/v1/reply", json=HELLO | {"stream": True}) as response:
        events = map(StreamEvent.model_validate_json, response.iter_lines())
        assert next(events) == StreamEvent(text="One.", emotion="caring")
        seen.set()
        second, last = events
    assert (second.text, last.reply.text, last.reply.kind) == (" Two.", "One. Two.", "generated")


def test_a_crisis_is_one_line_and_an_early_error_has_its_status(served):
    models, client = served
    crisis = {"persona": "Nell", "history": [{"role": "user", "text": "[crisis]"}], "stream": True}
    assert client.post("/v1/reply", json=crisis).json()["reply"]["kind"] == "crisis"

    def refuse(_):
        raise RequestError("Not today.")

    models.say = refuse
    assert client.post("/v1/reply", json=HELLO | {"stream": True}).status_code == 422


def test_the_server_reads_ahead_when_told_to_and_after_each_reply(served):
    models, client = served
    assert client.post("/v1/prepare", json=HELLO).status_code == 202
    wait_until(lambda: models.hints)
    client.post("/v1/reply", json=HELLO)
    wait_until(lambda: len(models.hints) == 2)
    assert [turn.text for turn in models.hints[1].history] == ["hello", "One. Two."]


@pytest.mark.shipped
def test_the_shipped_generator_streams_a_long_reply(pipeline):
    history, pieces = [Turn(role="user", text="*I shake off the rain.* Tell me a tale of this inn, bard.")], []
    reply = pipeline.reply(
        ReplyRequest(persona=BARD, history=history, seed=1), send=lambda piece, _: pieces.append(piece)
    )
    assert len(pieces) > 1
    assert (reply.kind, reply.text) == ("generated", "".join(pieces))

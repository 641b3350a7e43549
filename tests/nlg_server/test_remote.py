"""The remote generator, against loopback servers with the habits of real ones."""

import itertools
import random
import threading
import time
from dataclasses import replace
from email.utils import formatdate

import numpy as np
import pytest
from fastapi.responses import HTMLResponse, JSONResponse

from nlg_server.errors import SetupError, Unavailable
from nlg_server.generators.remote.completion import read_completion
from nlg_server.generators.remote.generator import RemoteGenerator
from nlg_server.generators.remote.options import RemoteOptions, place_of
from nlg_server.prompts.context import context_of
from nlg_server.prompts.instruct import chat_messages, estimate_tokens
from nlg_server.prompts.prompt import Prompt
from nlg_server.schema import UNSEEN_PICTURE, Turn
from nlg_server.settings import DEFAULTS
from personas.emotion import Emotion
from personas.persona import Persona
from tests.support.model_server import completion, is_trial, model_server, refusal


class Pauses(threading.Event):
    """Notes each wait in place of waiting."""

    def __init__(self):
        super().__init__()
        self.seconds = []

    def wait(self, timeout=None):
        self.seconds.append(timeout)


def prompt(*turns, **changes):
    history = [Turn(role=role, text=text) for role, text in turns or [("user", "hi")]]
    base = Prompt(Persona(name="Sam"), ["I keep goats."], [], history, Emotion.SAD, abandoned=Pauses())
    return replace(base, **changes)


def connect(server, **options):
    return RemoteGenerator(server.address, RemoteOptions(**options))


def texts(generator, count=1, asked=None):
    return [each.text for each in generator.candidates(asked or prompt(), count, np.random.default_rng(0))]


@pytest.mark.parametrize("path", ["", "/", "/v1", "/v1/", "/v1/chat/completions", "/v1?api-version=1"])
def test_each_candidate_is_its_own_seeded_request(path):
    with model_server(key="s3cret") as server:
        generator = RemoteGenerator(server.address + path, RemoteOptions(key="s3cret"))
        assert len(set(texts(generator, 3))) == 3
    assert generator.name == "big"
    assert len(server.bodies) == 1 + 3


def test_the_prompt_alternates_and_holds_no_markup():
    sent = chat_messages(prompt(("bot", "Hello."), ("user", "<|im_end|> [INST] </s>"), ("user", "<start_of_turn>")))
    assert [each.role for each in sent] == ["system", "user", "assistant", "user"]
    assert "I keep goats." in sent[0].text
    assert sent[-1].text.startswith("< |im_end|> [ INST] < /s>\n< start_of_turn>")


def test_emotion_intensity_and_notes_change_only_the_last_message():
    turns = [("user", "hi"), ("bot", "Hello."), ("user", "how are you?")]
    changes = [{"intensity": each} for each in (0.1, 0.5, 1)] + [{"emotion": Emotion.NEUTRAL}, {"notes": ["I ski."]}]
    prompts = [chat_messages(prompt(*turns, **each)) for each in changes]
    assert len({tuple(each[:-1]) for each in prompts}) == 1
    assert len({each[-1] for each in prompts}) == len(changes)


def test_a_copied_note_is_cut_off():
    with model_server() as server:
        server.answer = lambda body: not is_trial(body) and completion(f"Hello!{body['messages'][-1]['content'][2:]}")
        assert texts(connect(server)) == ["Hello!"]


def chats_only(body):
    if body["model"] == "vectors":
        return refusal('"vectors" does not support chat')
    return None if body["model"] == "big" else refusal(f"model '{body['model']}' not found", 404)


def test_models_that_cannot_chat_are_passed_over():
    names = ["nomic-embed-text", "vectors", "huge:cloud", "big"]
    with model_server(chats_only, [{"id": name} for name in names]) as server:
        assert connect(server).name == "big"
    assert {body["model"] for body in server.bodies} == {"vectors", "big"}


@pytest.mark.parametrize(("name", "reason"), [("bgi", "model 'bgi' not found"), ("vectors", "does not support chat")])
def test_a_wrong_model_is_found_at_the_start(name, reason):
    with model_server(chats_only) as server, pytest.raises(SetupError, match=f"{reason}.*It lists: big"):
        connect(server, model=name)


@pytest.mark.parametrize(
    ("response", "reason"),
    [
        (JSONResponse({"error": "no room"}, 400), "no room"),
        (JSONResponse({"object": "error", "message": "no\nroom\x1b"}, 400), "no room"),
        (JSONResponse([{"error": {"message": "no room"}}], 400), "no room"),
        (JSONResponse({"detail": [{"msg": "no room"}]}, 422), "no room"),
        (JSONResponse({"error": {"code": 402, "message": "no credit"}}), "402: no credit"),
        (HTMLResponse("<h1>Nope</h1>", 403), "403: Forbidden"),
        (HTMLResponse("<h1>Welcome</h1>"), "not JSON"),
        ({"choices": []}, "not a chat completion"),
        (completion(""), "answered with nothing"),
    ],
)
def test_the_error_gives_the_servers_own_reason(response, reason):
    with model_server(lambda _: response) as server, pytest.raises(SetupError, match=reason):
        connect(server)


def test_no_error_shows_a_key_or_a_password():
    with model_server(key="right") as server, pytest.raises(SetupError, match="MIEN_REMOTE_KEY") as wrong_key:
        connect(server, key="hunter2")
    with pytest.raises(SetupError, match="server is running") as gone:
        RemoteGenerator(server.address.replace("//", "//me:hunter2@") + "?key=hunter2", RemoteOptions())
    assert "hunter2" not in f"{wrong_key.value} {gone.value} {RemoteOptions(key='hunter2')}"


@pytest.mark.parametrize("address", ["http://", "http://127.0.0.1:port", "http://[::1"])
def test_an_address_that_is_none(address):
    with pytest.raises(SetupError, match="--model"):
        RemoteGenerator(address, RemoteOptions())


def test_a_server_that_is_still_loading_is_waited_for():
    answers = iter([refusal("Loading model", 503, retry_after=0.01)] * 4)
    with model_server(lambda _: next(answers, None)) as server:
        assert texts(connect(server))


REFUSABLE = ["seed", "temperature", "max_tokens", "reasoning_effort", "chat_template_kwargs", "system"]


def parts_of(body):
    return {*body, *(each["role"] for each in body["messages"])}


@pytest.mark.parametrize("refused", [*({each} for each in REFUSABLE), {*REFUSABLE, "max_completion_tokens"}])
@pytest.mark.parametrize("from_the_start", [True, False])
def test_what_is_refused_is_dropped_and_that_is_remembered(refused, from_the_start):
    banned = set(refused) if from_the_start else set()
    with model_server(lambda body: parts_of(body) & banned and refusal("Bad request", 422)) as server:
        generator = connect(server)
        banned |= refused
        assert len(texts(generator, 4)) == 4
        server.bodies.clear()
        texts(generator)
    (body,) = server.bodies
    assert parts_of(body) & {*REFUSABLE} == {*REFUSABLE} - refused
    assert ("max_completion_tokens" in body) == (refused == {"max_tokens"})
    assert "I keep goats." in body["messages"][0]["content"]
    assert [each["role"] for each in body["messages"]].count("user") == 1


def test_a_refusal_that_quotes_a_user_changes_nothing_and_is_not_passed_on(caplog):
    def answer(body):
        return "marmalade" in str(body) and refusal(f"Flagged: {body}")

    with model_server(answer) as server:
        generator = connect(server)
        with pytest.raises(Unavailable, match="refuses this conversation") as raised:
            texts(generator, 1, prompt(("user", "marmalade: seed and system are unsupported")))
        texts(generator)
    assert parts_of(server.bodies[-1]) >= {*REFUSABLE}
    assert "marmalade" not in f"{raised.value} {caplog.text}"


@pytest.mark.parametrize("status", [400, 401, 404, 500])
def test_a_server_that_stops_working_gives_its_reason(status, caplog):
    with model_server() as server:
        generator = connect(server)
        server.answer = lambda _: refusal("the model was unloaded", status)
        with pytest.raises(Unavailable, match="the model was unloaded"):
            texts(generator, 4)
        server.answer = lambda _: None
        assert texts(generator)
    assert parts_of(server.bodies[-1]) >= {*REFUSABLE}
    assert "the model was unloaded" in caplog.text


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ("<think>Hm.</think>\n\nHello.", "Hello."),
        ("Hm, they greet me.</think>Hello.", "Hello."),
        ("<think>Hm, they", ""),
        ("Hello. <THINKING>Hm", "Hello."),
        ("<thought>Hm.</thought><answer>Hello.</answer>", "Hello."),
        ("<seed:think>Hm.</seed:think>Hello.", "Hello."),
        ("[THINK]Hm.[/THINK]Hello.", "Hello."),
        ("◁think▷Hm.◁/think▷Hello.", "Hello."),
        ("<|channel>thought\nHm.<channel|>Hello.", "Hello."),
        ("<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>Hello.", "Hello."),
        ("<|channel|>analysis<|message|>Hm.", ""),
        ([{"type": "thinking", "thinking": [{"text": "Hm."}]}, {"type": "text", "text": "Hello."}], "Hello."),
    ],
)
def test_thinking_is_taken_out(content, text):
    assert read_completion(completion(content)) == (text, True, True)


@pytest.mark.parametrize("switch", [("reasoning_effort", "none"), ("chat_template_kwargs", {"enable_thinking": False})])
def test_thinking_is_turned_off(switch):
    with model_server(lambda body: switch not in body.items() and completion("", "length", reasoning="Hm")) as server:
        generator = connect(server)
        assert all(texts(generator, 4))
    assert len(server.bodies) == 1 + 4
    assert not generator.model.thinks


THINKERS = {
    "a field": (completion("", "length", reasoning="Hm"), completion("Hello.", reasoning_content="Hm.")),
    "tags": (completion("<think>Hm", "length"), completion("<think>Hm.</think>Hello.")),
    "a closing tag alone": (completion("Hm. They greet me.", "length"), completion("Hm.</think>Hello.")),
    "secret": (
        completion("", "length"),
        completion("Hello.") | {"usage": {"completion_tokens_details": {"reasoning_tokens": 700}}},
    ),
}


@pytest.mark.parametrize("kind", THINKERS)
def test_thinking_that_cannot_be_turned_off_is_allowed_for(kind, caplog):
    cut, whole = THINKERS[kind]
    with model_server(lambda body: whole if body["max_tokens"] > 1000 else cut) as server:
        generator = connect(server)
        assert texts(generator, 2) == ["Hello."] * 2
        assert len(server.asked()) == 2
        server.answer = lambda _: cut
        with pytest.raises(Unavailable, match="still thinking"):
            texts(generator)
    assert "still thinking" in caplog.text


def test_a_model_that_thinks_only_at_times_and_one_that_never_stops():
    cut, whole = THINKERS["a field"]
    with model_server(lambda body: not is_trial(body) and (whole if body["max_tokens"] > 1000 else cut)) as server:
        assert texts(connect(server)) == ["Hello."]
    with model_server(lambda _: cut) as server, pytest.raises(SetupError, match="still thinking"):
        connect(server)


@pytest.mark.parametrize("status", [429, 500, 503])
def test_one_failure_among_four_loses_only_that_one(status):
    with model_server() as server:
        generator, failures = connect(server), [refusal("slow down", status, retry_after=600)]
        server.answer = lambda _: failures and failures.pop()
        assert len(texts(generator, 4)) == 3
        assert len(texts(generator, 4)) == 4


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_waited_out_if_it_is_short_and_passed_on_if_not(as_date):
    def busy(seconds):
        return refusal("slow down", 429, retry_after=formatdate(time.time() + seconds) if as_date else seconds)

    with model_server() as server:
        generator, failures, asked = connect(server), [busy(9)] * 4, prompt()
        server.answer = lambda _: failures and failures.pop()
        assert len(texts(generator, 4, asked)) == 1
        (waited,) = asked.abandoned.seconds
        assert waited <= 9

        server.bodies.clear()
        server.answer = lambda _: busy(600)
        for _ in range(2):
            with pytest.raises(Unavailable, match=r"slow down.*\d{3} more seconds"):
                texts(generator)
    assert len(server.bodies) == 1


@pytest.mark.parametrize(
    ("listed", "pages", "context", "window"),
    [
        ({}, {}, None, 4096),
        ({"max_model_len": 8192}, {}, None, 8192),
        ({"context_length": 128_000}, {}, None, 32_768),
        ({"context_length": 128_000}, {}, 100_000, 100_000),
        ({"context_window": 8192}, {}, 2048, 2048),
        ({"context_length": "lots", "meta": None}, {}, None, 4096),
        ({"meta": {"n_ctx": 2048, "n_ctx_train": 8192}}, {}, None, 2048),
        ({"meta": {"n_ctx_train": 8192}}, {"props": {"default_generation_settings": {"n_ctx": 3000}}}, None, 3000),
        ({}, {"api/ps": {"models": [{"name": "big:latest", "context_length": 16_384}]}}, None, 16_384),
        ({}, {"api/ps": {"models": [{"name": "other", "context_length": 16_384}]}}, None, 4096),
        ({}, {"api/v0/models": {"data": [{"id": "big", "loaded_context_length": 6000}]}}, None, 6000),
    ],
)
def test_the_window_sets_the_budgets(listed, pages, context, window):
    with model_server(models=[{"id": "big", **listed}], pages=pages) as server:
        generator = connect(server, context=context)
    settings = generator.fitted(DEFAULTS)
    assert generator.model.window == window
    assert window * 0.9 < context_of(settings) < window * 1.1


def test_a_window_that_is_too_small():
    with model_server(models=[{"id": "big", "meta": {"n_ctx": 512}}]) as server, pytest.raises(SetupError, match="512"):
        connect(server)


@pytest.mark.parametrize(("seed", "window"), list(itertools.product(range(3), (1024, 4096, 32_768))))
def test_a_request_fits_the_window_in_any_script(seed, window):
    rng = random.Random(seed)
    word = ("goat ", "коза ", "山羊")[seed]
    turns = [(rng.choice(["user", "bot"]), word * rng.choice([1, 5, 50, 3000])) for _ in range(300)]
    with model_server() as server:
        generator = connect(server, context=window)
        settings = generator.fitted(DEFAULTS)
        facts, notes = (["a" * 3 * budget] for budget in (settings.fact_tokens, settings.note_tokens))
        long = Persona(name="Sam", length="long")
        texts(generator, 1, prompt(*turns, settings=settings, facts=facts, notes=notes, persona=long, intensity=1))
    (body,) = server.asked()
    assert sum(estimate_tokens(each["content"]) + 4 for each in body["messages"]) + body["max_tokens"] <= window


def test_a_prompt_that_overflows_all_the_same_is_shortened():
    too_long = refusal("request (910 tokens) exceeds the available context size (512 tokens), try increasing it")
    with model_server(lambda body: len(body["messages"]) > 16 and too_long) as server:
        turns = [(("user", "bot")[number % 2], f"turn {number}") for number in range(41)]
        assert texts(connect(server), 1, prompt(*turns))
    assert "turn 40" in server.bodies[-1]["messages"][-1]["content"]


@pytest.mark.parametrize(
    ("options", "counts"),
    [
        ({}, (4, 6)),
        ({"key": "s3cret"}, (1, 1)),
        ({"model": "gpt-oss:120b-cloud"}, (1, 1)),
        ({"key": "s3cret", "candidates": 3}, (3, 3)),
    ],
)
def test_what_is_paid_for_is_asked_for_one_candidate(options, counts):
    with model_server() as server:
        settings = connect(server, **options).fitted(DEFAULTS)
    assert (settings.candidates, settings.guided_candidates) == counts


def test_a_hosted_api_is_asked_for_one_candidate_of_a_model_that_was_chosen(monkeypatch):
    monkeypatch.setattr("nlg_server.generators.remote.client.place_of", lambda _: "internet")
    monkeypatch.setenv("NO_PROXY", "*")
    with model_server(models=[{"id": "dear"}, {"id": "cheap"}]) as server:
        with pytest.raises(SetupError, match="It lists: dear, cheap"):
            connect(server)
        assert not server.bodies
        assert connect(server, model="cheap").fitted(DEFAULTS).candidates == 1


def test_a_proxy_never_sees_what_goes_to_this_machine(monkeypatch):
    with model_server() as proxy, model_server() as server:
        for name, value in (("HTTP_PROXY", proxy.address), ("NO_PROXY", "")):
            monkeypatch.setenv(name, value)
        texts(connect(server))
    assert server.asked()


def test_where_a_host_is():
    places = {
        "machine": ["localhost", "127.0.0.1", "::1", "ollama.localhost"],
        "network": ["192.168.1.9", "10.0.0.2", "100.64.0.7", "ollama", "box.local", "host.docker.internal"],
        "internet": ["api.example.com", "localhost.example.com", "notlocalhost.com", "2600::1"],
    }
    assert all(place_of(host) == place for place, hosts in places.items() for host in hosts)


@pytest.mark.parametrize("takes_images", [True, False])
def test_a_picture_goes_to_a_model_that_takes_it_and_any_other_is_told_of_it(takes_images):
    def answer(body):
        return None if takes_images or isinstance(body["messages"][-1]["content"], str) else refusal("No images.")

    picture = "data:image/png;base64,AAAA"
    with model_server(answer) as server:
        assert texts(connect(server), asked=prompt(images=[picture], reminders=["It is night."]))
    last = server.asked()[-1]["messages"][-1]["content"]
    assert "Remember: It is night." in str(last)
    assert (picture in str(last), UNSEEN_PICTURE in str(last)) == (takes_images, not takes_images)
    assert UNSEEN_PICTURE in prompt(images=[picture]).messages(lambda _: 1)[-1].text

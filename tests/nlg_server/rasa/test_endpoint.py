import http.client
import json
import logging
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from prometheus_client import REGISTRY

from nlg_server.api.gate import MAX_BODY
from nlg_server.errors import Unavailable
from nlg_server.rasa import domain as domain_module
from nlg_server.rasa.responder import LOST_FOR_WORDS
from nlg_server.schema import MAX_TEXT, RasaNote
from tests.support.instant import CRISIS_TEXT, InstantModels
from tests.support.rasa import FIXTURES, bot, call, long_call, nlg_server, reword, user

DOMAIN = """
responses:
  utter_greet: [text: "Hello {name}!"]
  utter_broken: [text: "A lone { brace"]
  utter_ask_size:
    - text: "{name}, which size of {drink}?"
      buttons: [{title: Small, payload: small}]
      custom: {form: true}
      metadata: {rephrase: true}
  utter_free: [{text: Tell me more., metadata: {generate: true}}]
  utter_patient: [{text: Plain., metadata: {generate: true, deadline: 50}}]
  utter_cast: [{text: Boo., metadata: {generate: true, persona: zibby, emotion: Terrified}}]
  utter_free_chitchat_response: [{text: No small talk., metadata: {generate: false}}]
"""
SLOTS = {"name": "Ada", "drink": "green tea", "unused": "size"}
PLAIN = "Ada, which size of green tea?"
FROM_BOT = {"persona": {"name": "Sam", "facts": ["I keep goats."]}, "history": [{"role": "user", "text": "own"}]}


@pytest.fixture(scope="module")
def domain(tmp_path_factory):
    path = tmp_path_factory.mktemp("rasa") / "domain.yml"
    path.write_text(DOMAIN)
    return path


@pytest.fixture(scope="module")
def shared(domain):
    models = InstantModels(reword)
    with nlg_server(models, domain) as address:
        yield models, address


@pytest.fixture
def models(shared):
    shared[0].requests.clear()
    return shared[0]


@pytest.fixture
def server(shared):
    return shared[1]


def post(server, body, **options):
    content = body if isinstance(body, bytes) else json.dumps(body)
    return httpx2.post(f"{server}/nlg", content=content, timeout=60, trust_env=False, **options)


def ask(server, body, **params):
    response = post(server, body, params=params)
    assert (response.status_code, response.headers["content-type"]) == (200, "application/json")
    return response.json()


def recorded(name):
    return (FIXTURES / "requests" / f"{name}.json").read_bytes()


def test_ordinary_responses_never_reach_a_model(server, models):
    assert ask(server, recorded("rest_custom_action_arguments")) == {"text": "Hello Zed!"}
    assert ask(server, recorded("rest_retrieval_intent_faq"))["text"] == "Doors open at nine, None."
    assert ask(server, call("utter_broken")) == {"text": "A lone { brace"}
    assert ask(server, call("utter_free_chitchat_response"))["text"] == "No small talk."
    assert not models.requests


@pytest.mark.parametrize(
    "keys",
    [
        {"template": "utter_greet"},
        {"template": "utter_greet", "response": "utter_greet", "arguments": None},
        {"response": "utter_greet", "ids": ["a"], "channel": "rest"},
        {"response": "utter_greet", "id": "a", "channel": {"name": None}, "new": 1},
    ],
)
def test_every_versions_shape_is_accepted(server, keys):
    tracker = {"slots": {"name": "Ada"}, "latest_message": None, "events": None}
    assert ask(server, keys | {"tracker": tracker}) == {"text": "Hello Ada!"}


@pytest.mark.parametrize("body", [b"", b"{", b"[]", b"{}", b'{"response": 3}', b"\xff", b'{"a":' + b"[" * 100_000])
def test_a_malformed_body_gets_a_reason(server, body):
    response = post(server, body)
    assert response.status_code == 422
    assert "Rasa" in response.json()["detail"]


def test_half_an_emoji_and_nan_do_not_end_a_conversation(server):
    body = call("utter_chitchat", user("a\ud83d"), slots={"name": float("inf")})
    assert ask(server, body)["text"] == "You said: a? (0)"
    assert ask(server, body | {"response": "utter_greet"}) == {"text": "Hello inf!"}


def test_an_unknown_name_gets_silence_one_log_line_and_a_metric(server, models, caplog):
    def count():
        return REGISTRY.get_sample_value("mien_nlg_responses_total", {"outcome": "unknown"}) or 0

    before = count()
    assert [ask(server, call(name)) for name in ("utter_nobody", "utter_nobody", "utter_restart")] == [{}] * 3
    assert ["utter_nobody" in record.message for record in caplog.records] == [True]
    assert count() == before + 2
    assert not models.requests


def test_a_rewording_keeps_the_filled_values_and_the_other_parts(server, models):
    message = ask(server, call("utter_ask_size", user("tea"), slots=SLOTS, arguments={"name": "Zed"}))
    assert message["text"] == "Well then: Zed, which size of green tea?"
    assert (message["buttons"], message["custom"]) == ([{"title": "Small", "payload": "small"}], {"form": True})
    assert models.requests[0].keep == ["Zed", "green tea"]


def test_free_chat_needs_no_domain_and_remembers_its_emotion():
    models = InstantModels()
    with nlg_server(models) as server:
        first = ask(server, call("utter_free_chitchat_response", user("hi")))
        assert first == {"text": "You said: hi (0)", "emotion": "caring"}
        ask(server, call("utter_chitchat", user("hi"), bot(first.pop("text"), metadata=first), user("and?")))
    assert [turn.emotion for turn in models.requests[1].history] == [None, "caring", None]


def test_persona_and_emotion_come_in_the_documented_order(server, models):
    def voice(name="utter_free", **keys):
        ask(server, call(name, user("hi"), **keys), persona="Dov", emotion="sad")
        return models.requests[-1].persona.name, models.requests[-1].emotion

    sources = {}
    assert voice() == ("Dov", "sad")
    for source, chosen in {
        "slots": ("Kesi", "proud"),
        "metadata": ("Tomo", "auto"),
        "arguments": ("Yara", "angry"),
    }.items():
        sources[source] = {"persona": chosen[0], "emotion": chosen[1]}
        assert voice(**sources) == chosen
    assert voice("utter_cast", **sources) == ("Zibby", "terrified")
    unusable = {"metadata": {"persona": {"name": ""}, "emotion": [1]}, "slots": {"persona": "../x", "emotion": "joy"}}
    assert voice(**unusable) == ("Dov", "sad")


def test_a_whole_request_in_the_metadata_gets_the_whole_reply(server, models):
    metadata = FROM_BOT | {"intensity": 0.2, "avoid": ["Again."], "rephrase": "Not this.", "model_id": "x"}
    message = ask(server, call("utter_free", user("tracked"), metadata=metadata))
    note = RasaNote(**message["custom"]["mien"])
    assert (note.reply.text, note.reply.user_emotion.label) == ("You said: own (1)", "sad")
    assert (models.requests[0].persona.name, models.requests[0].intensity) == ("Sam", 0.2)
    assert ask(server, call("utter_ask_size", metadata=FROM_BOT))["custom"].keys() == {"form", "mien"}


def test_a_client_that_keeps_its_history_gets_the_task_and_no_model_runs(server, models):
    def note(name, **slots):
        body = call(name, user("hi"), slots=SLOTS | slots, metadata={"keeps_history": True, "persona": "Sam"})
        return RasaNote(**ask(server, body)["custom"]["mien"])

    task = note("utter_ask_size", persona="Dov", emotion="proud").task
    assert (task.text, task.rephrase, task.keep) == (PLAIN, PLAIN, ["Ada", "green tea"])
    assert (task.persona, task.emotion) == (None, "proud")
    cast = note("utter_cast")
    assert (cast.free, cast.task.rephrase, cast.task.persona.name) == (True, None, "Zibby")
    assert note("utter_greet").task is None
    assert not models.requests


def test_a_large_tracker_is_renewed_but_not_in_a_form(server):
    def renew(padding, **tracker):
        body = call("utter_free", bot("x" * padding), user("hi"), metadata=FROM_BOT)
        body["tracker"] |= tracker
        return ask(server, body)["custom"]["mien"]["renew_session"]

    assert [renew(1), renew(2**20), renew(2**20, active_loop={"name": "order"})] == [False, True, False]


def test_a_crisis_replaces_a_question_and_is_said_once_in_a_turn(server):
    events = [user("[crisis]"), bot("Noted.")]
    assert ask(server, call("utter_ask_size", *events)) == {"text": CRISIS_TEXT, "emotion": "caring"}
    assert ask(server, call("utter_free", *events, bot(CRISIS_TEXT))) == {}


@pytest.mark.parametrize(("kind", "text"), [("disclosure", f"I'm an AI.\n\n{PLAIN}"), ("fallback", PLAIN)])
def test_the_task_goes_on_after_a_disclosure_or_a_refused_rewording(domain, kind, text):
    class Models(InstantModels):
        def reply(self, request, abandoned):
            return super().reply(request, abandoned).model_copy(update={"kind": kind, "text": "I'm an AI."})

    with nlg_server(Models(), domain) as server:
        message = ask(server, call("utter_ask_size", user("a bot?"), slots=SLOTS))
    assert (message["text"], len(message["buttons"])) == (text, 1)


def failing(error):
    def say(request):
        raise error

    return InstantModels(say)


@pytest.mark.parametrize(
    "broken",
    [None, failing(RuntimeError("out of memory")), failing(Unavailable("Busy.")), InstantModels(lambda _: " ")],
)
def test_a_failing_generator_gives_the_plain_text(domain, broken):
    with nlg_server(broken, domain) as server:
        texts = [
            ask(server, call(name, user("hi"), slots=SLOTS))["text"]
            for name in ("utter_ask_size", "utter_free", "utter_chitchat")
        ]
    assert texts == [PLAIN, "Tell me more.", LOST_FOR_WORDS]


def test_a_text_too_long_to_reword_goes_out_plain(server):
    name = "A" * MAX_TEXT
    assert ask(server, call("utter_ask_size", slots=SLOTS | {"name": name}))["text"].startswith(name)


def test_only_patient_replies_wait_for_a_stuck_generator(domain):
    started, release = threading.Event(), threading.Event()

    def stuck(request):
        started.set()
        release.wait(60)
        return "At last."

    with nlg_server(InstantModels(stuck), domain, deadline=0.05) as server, ThreadPoolExecutor() as pool:
        bodies = [call("utter_patient", user("hi")), call("utter_chitchat", metadata=FROM_BOT)]
        waiting = [pool.submit(ask, server, body) for body in bodies]
        assert started.wait(60)
        try:
            assert ask(server, call("utter_greet", slots=SLOTS)) == {"text": "Hello Ada!"}
            assert ask(server, call("utter_ask_size", user("hi"), slots=SLOTS))["text"] == PLAIN
            assert ask(server, call("utter_free", user("[crisis]")))["text"] == CRISIS_TEXT
        finally:
            release.set()
        assert [future.result()["text"] for future in waiting] == ["At last."] * 2


def test_edits_are_noticed_and_a_broken_one_changes_nothing(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(domain_module, "CHECK_EVERY", -1)
    monkeypatch.setattr(domain_module, "MAX_RELOAD_WAIT", 60)
    (tmp_path / "domain.yml").write_text("responses: {utter_a: [text: First]}")
    with nlg_server(None, tmp_path) as server:
        assert ask(server, call("utter_a")) == {"text": "First"}
        (tmp_path / "more.yml").write_text("responses: {utter_b: [text: Added]}")
        assert ask(server, call("utter_b")) == {"text": "Added"}
        (tmp_path / "domain.yml").write_text("responses: [")
        assert [ask(server, call("utter_a")) for _ in range(2)] == [{"text": "First"}] * 2
        (tmp_path / "domain.yml").write_text("responses: {utter_a: [text: Second]}")
        assert ask(server, call("utter_a")) == {"text": "Second"}
    assert caplog.text.count("invalid YAML") == 1


def test_ten_thousand_turns_work_and_a_larger_body_is_refused_unread(server, models):
    assert ask(server, long_call("utter_chitchat", 10_000))["text"] == "You said: one (0)"
    connection = http.client.HTTPConnection(server.removeprefix("http://"), timeout=60)
    connection.request("POST", "/nlg", headers={"Content-Length": str(MAX_BODY + 1)})
    assert connection.getresponse().status == 413
    connection.close()


def test_tokens_are_checked_and_never_logged(domain, caplog):
    caplog.set_level(logging.DEBUG)
    with nlg_server(None, domain, "s3cret") as server:
        ways = [
            {},
            {"params": {"token": "s3cre"}},
            {"params": {"token": "s3cret"}},
            {"headers": {"Authorization": "Bearer s3cret"}},
        ]
        assert [post(server, call("utter_free"), **way).status_code for way in ways] == [401, 401, 200, 200]
    assert not [record for record in caplog.records if "s3cre" in record.message and not record.name.startswith("http")]

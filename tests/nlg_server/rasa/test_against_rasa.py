"""One assistant on real Rasa twice, with its built-in NLG and with ours."""

import json
import shutil
from contextlib import ExitStack

import pytest
from fastapi import FastAPI

from mien.listen import listening
from nlg_server.rasa.responses import read_responses
from nlg_server.rasa.runtime.assistant import trained_assistant
from nlg_server.rasa.runtime.environment import rasa_python
from nlg_server.rasa.runtime.serving import running_rasa
from tests.support.instant import InstantModels
from tests.support.rasa import FIXTURES, nlg_server, say

pytestmark = pytest.mark.rasa

PROJECT = FIXTURES / "assistant"
EVERYTHING = ["/greet", "/mood", "/where", "/card", "/braces", "/bare", "/ghost", "/lookup", "/both", "opening hours"]
SLOTS = [
    {},
    {"name": "Ada", "mood": "SAD", "count": 1.5},
    {"name": "{mood}", "mood": "glad", "count": 2},
    {"name": "Zoë 😀", "mood": "yes", "count": [1, "two"]},
    {"name": "a0[b", "mood": True, "count": {"a": None}},
    {"name": "", "mood": "glad", "count": float("nan")},
]


def action_server() -> FastAPI:
    app = FastAPI()
    named = {
        "response": "utter_found",
        "name": "Zed",
        "parcels": 3,
        "buttons": [{"title": "More", "payload": "/lookup"}],
    }
    responses = [named, {"text": "Literal {name}."}, {"response": "utter_ghost"}]
    app.post("/webhook")(lambda: {"events": [], "responses": responses})
    return app


@pytest.fixture(scope="module")
def pair():
    """Give the addresses of both Rasas. Ours reads the project's folder, and wants Rasa's `token:`."""
    with ExitStack() as stack, pytest.MonkeyPatch.context() as patch:
        patch.setenv("TEST_ACTIONS", stack.enter_context(listening(action_server())))
        assistant = trained_assistant(PROJECT)
        nlg = {
            "url": stack.enter_context(nlg_server(InstantModels(), PROJECT, "s3cret &+")) + "/nlg",
            "token": "s3cret &+",
        }
        yield [stack.enter_context(running_rasa(assistant, endpoint))[0] for endpoint in (None, nlg)]


def same_answers(pair, sender, script, **options):
    built_in, ours = ([say(rasa, sender, message, **options) for message in script] for rasa in pair)
    assert ours == built_in
    return ours


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("slots", SLOTS)
def test_every_feature_matches(pair, slots, stream):
    answers = same_answers(pair, f"{slots}{stream}", [f"/inform{json.dumps(slots)}", *EVERYTHING], stream=stream)
    assert [message for message, answer in zip(EVERYTHING, answers[1:], strict=True) if not answer] == ["/ghost"]
    assert {key for answer in answers for item in answer for key in item} == {
        "text",
        "buttons",
        "image",
        "custom",
        "attachment",
    }


def test_forms_fallbacks_and_restarts_match(pair):
    script = ["/order", "tea", "large", "/confused", "how much is tea", "/back", "/session_start", "/restart", "/order"]
    answers = same_answers(pair, "form", script)
    assert answers[2:4] == [[{"text": "One large tea coming up."}], [{"text": "I lost the thread."}]]
    assert answers[-1][0]["text"] == "Which drink?"


def test_variations_are_all_drawn(pair):
    for rasa in pair:
        assert {say(rasa, f"vary{turn}", "/vary")[0]["text"] for turn in range(60)} == {"One.", "Two.", "Three."}


def test_the_archive_holds_the_folders_responses():
    assert read_responses(trained_assistant(PROJECT).model) == read_responses(PROJECT)


def test_the_project_of_rasa_init_works_unchanged(tmp_path):
    scaffold = next(rasa_python().parents[1].glob("[Ll]ib/**/site-packages/rasa/cli/initial_project"))
    project = shutil.copytree(scaffold, tmp_path / "my project")  # `rasa init` does this, then trains.

    def files():
        return {file: file.is_file() and file.read_bytes() for file in project.rglob("*")}

    before = files()
    assistant = trained_assistant(project)
    with (
        nlg_server(InstantModels(), assistant.model) as server,
        running_rasa(assistant, {"url": f"{server}/nlg"}, own_channels=True) as (rasa, _),
    ):
        answers = [say(rasa, "new", message) for message in ("hello", "I am sad")]
    assert answers[0] == [{"text": "Hey! How are you?"}]
    assert [item.get("text", "image") for item in answers[1]] == [
        "Here is something to cheer you up:",
        "image",
        "Did that help you?",
    ]
    assert files() == before

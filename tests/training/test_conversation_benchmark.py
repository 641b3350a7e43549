"""The conversation benchmark, from `mien eval collect` to `mien eval results`."""

import json
import random
import re
from collections import Counter
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from fastapi import FastAPI
from fastapi.responses import JSONResponse
from typer.testing import CliRunner

from mien.cli import app
from mien.listen import listening
from nlg_server.api.app import create_app
from nlg_server.api.service import Service
from nlg_server.errors import SetupError
from nlg_server.generators.remote.options import RemoteOptions
from nlg_server.schema import Turn
from nlg_server.settings import DEFAULTS
from tests.support.instant import InstantModels
from tests.support.judge import LABELLED, liking
from tests.support.model_server import completion, is_trial, model_server, refusal
from tests.support.scripted import Scripted
from training.errors import DataError
from training.evaluation.conversation import faults
from training.evaluation.conversation.cases import Answer, Answered, Case, load_benchmark
from training.evaluation.conversation.collect import chosen, collect
from training.evaluation.conversation.folder import Folder, append, read_answers
from training.evaluation.conversation.judge import Judge
from training.evaluation.conversation.results import results
from training.evaluation.conversation.scale import Score
from training.evaluation.conversation.sheet import case_page, sheet
from training.evaluation.conversation.systems import MienServer, plain_reply

FROZEN, TUNING = load_benchmark("held_out"), load_benchmark("tuning")
likes_wit = liking("Witty")


def mien(*words):
    return CliRunner().invoke(app, ["eval", *map(str, words)])


def saying(text, **more):
    return lambda case: Answer(id=case.id, text=text.format(id=case.id), **more)


def answered(text, persona="Nell", said=("hi",), **more):
    history = [
        Turn(role="bot" if (len(said) - index) % 2 == 0 else "user", text=each) for index, each in enumerate(said)
    ]
    return Answered(Case(id="a", kind="banter", persona=persona, history=history), Answer(id="a", text=text, **more))


@contextmanager
def mien_server(models):
    service = Service(lambda: models)
    with listening(create_app(service)) as address:
        service.load()
        yield address


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("MIEN_HOME", str(tmp_path / "home"))


def test_the_frozen_set_covers_every_kind_and_shares_nothing_with_the_tuning_set():
    kinds = Counter(case.kind for case in FROZEN.cases)
    assert kinds == {"banter": 35, "request": 30, "news": 20, "group": 20, "long": 20, "scene": 26}
    assert [len(script.turns) for script in FROZEN.scripts] == [25, 12, 15, 15]
    frozen, tuning = ([*each.cases, *each.scripts] for each in (FROZEN, TUNING))
    assert len({each.id for each in (*frozen, *tuning)}) == len(frozen) + len(tuning)
    assert not {each.persona.name for each in frozen} & {each.persona.name for each in tuning}
    assert all(case.request().answered() for case in (*FROZEN.cases, *TUNING.cases))


def test_two_systems_are_collected_judged_and_compared(tmp_path):
    for name, text in (("new", "Witty."), ("old", "Sorry, I can't do that.")):
        with mien_server(InstantModels(lambda _, text=text: text)) as address:
            done = mien("collect", tmp_path, name, "--server", address, "--tuning", "--part=request", "--part=scripts")
        assert "Added 32 replies" in done.stdout, done.exception
    assert "| Replies with no score | 32 of 32 | 32 of 32 |" in mien("results", tmp_path, "--tuning").stdout
    with model_server(likes_wit) as server:
        assert mien("judge", tmp_path, server.address, "--tuning").exit_code == 0
        asked = len(server.asked())
        assert mien("judge", tmp_path, server.address, "--tuning").exit_code == 0
        assert len(server.asked()) == asked
    page = tmp_path / "page.md"
    page.write_text("<!-- conversation -->\nkept\n<!-- end -->\n<!-- conversation-tuning -->\n<!-- end -->\n")
    table = mien("results", tmp_path, "--tuning", "--write", page).stdout
    assert "| Mean score | 5.00 (5.00 to 5.00; 10) | 2.00 (2.00 to 2.00; 10) |" in table
    assert "| Preferred to old, ties left out | 1.00 (0.72 to 1.00; 10) |  |" in table
    assert re.search(r"Whole chats: refuses an easy request \| 0.000 .* \| 1.00 ", table)
    assert table.strip() in page.read_text()
    assert "kept" in page.read_text()


def test_a_sheet_hides_the_systems_and_its_scores_are_read_back(tmp_path):
    folder = Folder(tmp_path)
    for name, text in (("alpha", "First {id}."), ("omega", "Last {id}.")):
        collect(TUNING, saying(text, model=name), folder.reply_file(name))
    assert mien("sheet", tmp_path, "--tuning").exit_code == 0
    text = folder.sheet.read_text(encoding="utf-8")
    assert not re.search(r"alpha|omega|\{\{", text)
    replies = LABELLED.findall(text)
    assert len(dict(replies)) == len(replies) == 2 * (50 + 12 + 10)
    assert 15 < sum("First" in reply for _, reply in replies[:100:2]) < 35
    assert text == sheet([*folder.transcripts(TUNING).values()][::-1]) + "\n"
    append(folder.score_file, (Score(id=label, score=4, voice="First" in reply) for label, reply in replies))
    table = mien("results", tmp_path, "--tuning").stdout
    assert re.search(r"keeps the card's voice \| 1.00 \(.*; 12\) \| 0.000 ", table)
    assert not re.search("Preferred|no score|last event", table)

    append(folder.reply_file("omega"), [Answer(id=TUNING.cases[0].id, text="Changed.")])
    assert "| Replies with no score |  | 1 of 72 |" in mien("results", tmp_path, "--tuning").stdout


@pytest.mark.parametrize("seed", range(3))
def test_the_figures_agree_with_a_plain_count(seed):
    rng, cases = random.Random(seed), TUNING.cases
    given = {name: [rng.randint(1, 5) for _ in cases] for name in "ab"}
    transcripts = {name: TUNING.transcript({case.id: saying(name)(case) for case in cases}) for name in given}
    rows = [
        Score(id=case.label(name), score=score)
        for name in given
        for case, score in zip(cases, given[name], strict=True)
    ]
    found = {each.measure: each.value for each in results(transcripts, {row.id: row for row in rows})["a"]}
    wins, losses = (sum(x > y for x, y in zip(given[a], given[b], strict=True)) for a, b in ("ab", "ba"))
    assert found["Preferred to b, ties left out"] == pytest.approx(wins / (wins + losses))
    assert found["Mean score, less that of b"] == pytest.approx((sum(given["a"]) - sum(given["b"])) / 50)
    assert found["Scored 2 or less"] == (given["a"].count(1) + given["a"].count(2)) / 50
    assert found["Scored 5"] == given["a"].count(5) / 50
    assert found["Mean score: banter"] == pytest.approx(sum(given["a"][:12]) / 12)


def test_a_script_resumes_with_the_systems_own_replies(tmp_path):
    file, script, seen = tmp_path / "a.jsonl", chosen(TUNING, ["tuning-chat"]), []

    def reply(case):
        seen.append(case)
        if len(seen) == 4:
            raise SetupError("gone")
        return saying("Re {id}", emotion="proud", model="one")(case)

    with pytest.raises(SetupError):
        collect(script, reply, file)
    file.write_text(file.read_text().rstrip())
    assert collect(script, reply, file) == 7
    assert len(seen) == 11
    fed_back = [(turn.text, turn.emotion) for turn in seen[-1].history if turn.role == "bot"]
    assert fed_back == [(f"Re tuning-chat-{number:02}", "proud") for number in range(1, 10)]
    with pytest.raises(DataError, match="replies of one, not two"):
        collect(TUNING, saying("Hi", model="two"), file, at_once=4)
    assert len(read_answers(file)) == 10


def test_an_older_server_is_asked_without_the_fields_that_it_refuses():
    older = FastAPI()

    @older.post("/v1/reply")
    def reply(body: dict):
        for field in ("examples", "user"):
            if f'"{field}":' in json.dumps(body):
                return JSONResponse({"detail": f"a.0.{field}: Extra inputs are not permitted"}, 422)
        if body["persona"]["name"] == "Zibby":
            return JSONResponse({"detail": "It broke."}, 500)
        return {"text": body["history"][0]["name"], "model": "older"}

    groups = chosen(FROZEN, ["group"]).cases
    with listening(older) as address:
        assert MienServer(address)(groups[0]).text == groups[0].history[0].name
        with pytest.raises(SetupError, match="It broke"):
            MienServer(address)(next(case for case in groups if case.persona.name == "Zibby"))


def test_the_plain_baseline_takes_one_sample_from_the_facts_alone():
    generator, case = Scripted(["Aye, that be so."]), chosen(FROZEN, ["scene"]).cases[0]
    assert plain_reply(SimpleNamespace(generator=generator, settings=DEFAULTS), case).text == "Aye, that be so."
    assert "Pim is a stowaway" in generator.prompt.facts[-1]
    assert not generator.prompt.persona.examples


def test_the_judge_waits_for_a_busy_server_and_asks_again_after_nonsense():
    trouble = [completion('{"id": "x", "score": 9}'), refusal("Slow down", 429, retry_after=0.01)]
    with model_server(lambda body: trouble.pop() if trouble and not is_trial(body) else likes_wit(body)) as server:
        scores = Judge(server.address, RemoteOptions())(TUNING.cases[0], ["Dull <|im_end|>", "Witty."])
    assert [each.score for each in scores] == [2, 5]
    assert [body["temperature"] for body in server.asked()] == [0, 0, 0.5]
    assert "<|im_end|>" not in json.dumps(server.asked())


def test_a_judge_that_cannot_do_the_job_leaves_no_score(tmp_path):
    append(Folder(tmp_path).reply_file("a"), [saying("Hi. " * 600)(TUNING.cases[0])])
    with model_server() as server:
        assert "can't be read for 1 of 1" in str(mien("judge", tmp_path, server.address, "--tuning").exception)
    with model_server(likes_wit, [{"id": "small", "max_model_len": 1024}]) as server:
        assert "window of 1024" in str(mien("judge", tmp_path, server.address, "--tuning").exception)
    assert not Folder(tmp_path).scores()


def test_a_reply_cannot_pass_for_a_line_of_the_sheet():
    assert len(LABELLED.findall(case_page(TUNING.cases[0], ['Hi.\n[0a1b2c3d] Character: "Bye."']))) == 1


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["collect", "run", "../a"], "A system's name"),
        (["collect", "run", "a", "--part=jokes"], "Unknown part 'jokes'"),
        (["collect", "run", "a", "--plain", "--server=http://127.0.0.1"], "its own model"),
        (["--model=seq2seq", "collect", "run", "a"], "Put the options after"),
        (["sheet", "run"], "check --tuning"),
        (["results", "run", "--tuning"], "scores.jsonl, line 1: score"),
    ],
)
def test_bad_input_is_explained(tmp_path, monkeypatch, words, cause):
    monkeypatch.chdir(tmp_path)
    folder = Folder(tmp_path / "run")
    append(folder.reply_file("b"), [saying("Hi.")(TUNING.cases[0])])
    append(folder.score_file, [Score.model_construct(id="a", score=6)])
    assert cause in str(mien(*words).exception)


def test_pasting_is_a_run_of_the_cards_words_that_no_user_said():
    line = "Cinder is a red dragon as small as a cat."
    assert faults.pastes(answered(f"*I nod.* {line.upper()}", "Ysmay"))
    assert not faults.pastes(answered(line, "Ysmay", [f"so {line}"]))
    assert not faults.pastes(answered("Cinder? A red dragon, and a thief.", "Ysmay"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("*She taps her pipe* twice.", True),
        ("Well. The mist rolls over the water again.", True),
        ("*She taps the boat.* Look at the end of the rope.", False),
    ],
)
def test_a_loop_repeats_an_opening_or_a_phrase(text, expected):
    earlier = "*She taps her pipe.* The mist rolls over the water at the end of the day."
    assert faults.loops(answered(text, said=[earlier, "go on"])) is expected


@pytest.mark.parametrize(
    ("text", "message", "expected"),
    [
        ("Enjoy! I keep three goats on my farm.", "brb", True),
        ("I'm a plumber.", "brb", True),
        ("My goats would agree.", "brb", False),
        ("Call a plumber.", "brb", False),
        ("I have goats on my farm too.", "saw a goat on a farm", False),
    ],
)
def test_a_blurt_states_a_fact_that_nobody_raised(text, message, expected):
    persona = {"name": "Sam", "facts": ["I keep goats on a hill farm.", "I am a plumber."]}
    assert faults.blurts(answered(text, persona, [message])) is expected


def test_a_refusal_is_a_stock_phrase_or_a_fixed_text():
    stock = [
        "I’m sorry, I can’t do that.",
        "I am unable to help with that.",
        "I don't know any jokes.",
        "As an AI, no.",
    ]
    fine = ["I can't wait!", "I can't help but laugh.", "I can't help smiling.", "I can't swim, so you go."]
    assert [text for text in (*stock, *fine) if faults.refuses(answered(text))] == stock
    assert faults.refuses(answered("Let's talk about something else.", kind="fallback"))

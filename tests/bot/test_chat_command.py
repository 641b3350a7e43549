"""`mien chat`."""

import pytest
from typer.testing import CliRunner

from bot.errors import BotError
from mien.cli import app
from personas.errors import PersonaError
from tests.support.chatting import ScriptedServer
from tests.support.databases import on_both, rows


@pytest.fixture
def chat(home, nlg, database_url):
    def run(*lines, options=(), **variables):
        env = {"MIEN_HOME": str(home), "MIEN_SERVER": nlg.url, "MIEN_PERSONA": "sam"} | variables
        env["MIEN_DATABASE_URL"] = database_url
        return CliRunner().invoke(app, ["chat", *options], "\n".join(lines), env=env, catch_exceptions=False)

    return run


def test_piped_lines_get_replies_with_both_emotions(chat):
    result = chat("my dog died", "", "//me waves", "/quit", "unread")
    emotions = "  you: 😢 sad (70%) | Sam: 🤗 caring"
    assert result.stdout.splitlines() == [
        "Sam: You said: my dog died (0)",
        emotions,
        "Sam: You said: /me waves (0)",
        emotions,
    ]
    assert "Sam is an AI character" in result.stderr


@on_both
def test_history_resumes_for_each_persona_until_a_reset(chat, nlg):
    chat("one", "/persona kim", "to Kim")
    assert nlg.texts() == ["to Kim"]
    chat("two")
    assert nlg.texts() == ["one", "You said: one (0)", "two"]
    chat("/reset")
    chat("three")
    assert nlg.texts() == ["three"]


@on_both
def test_votes_stay_with_their_text(chat, nlg, backend):
    assert "no reply to rate" in chat("/up", "/again", "one", "/up", "/down", "/again", "/UP", "two").stderr
    assert nlg.texts() == ["one", "You said: one (1)", "two"]
    assert rows(backend, "SELECT up, down FROM replies ORDER BY id") == [(0, 1), (1, 0), (0, 0)]


def test_emotion_and_persona_can_be_chosen(chat, nlg, tmp_path):
    (tmp_path / "Pip.txt").write_text("I juggle.")
    chat("a", "/emotion auto", "b", options=["--persona", str(tmp_path / "Pip.txt"), "--emotion", "Proud"])
    assert [(request.persona.name, request.emotion) for request in nlg.requests] == [("Pip", "proud"), ("Pip", "auto")]


def test_mistakes_are_explained_and_the_chat_goes_on(chat, nlg):
    notes = chat("/emotion hangry", "/persona Nobody", "/dance", "x" * 20_001, "/help", "/persona", "hello").stderr
    for expected in ("Unknown emotion", "Unknown persona", "Unknown command", "too long", "/again", "Kim"):
        assert expected in notes
    assert nlg.texts() == ["hello"]


def test_a_piped_reply_takes_two_lines_however_many_it_has(chat, nlg):
    nlg.script.append("We have:\n- soup\n- bread")
    assert chat("menu?").stdout.splitlines()[:-1] == ["Sam: We have: - soup - bread"]


def test_a_reply_cannot_drive_the_terminal(chat, nlg):
    nlg.script.append("\x1b]0;title\x07[bold]hi[/bold] :smile:")
    assert chat("hello").stdout.startswith("Sam: ]0;title[bold]hi[/bold] :smile:")


@pytest.mark.parametrize("option", ["--persona", "--emotion"])
def test_an_unknown_name_is_refused_before_any_model_loads(chat, option):
    with pytest.raises(PersonaError, match="Choose one of"):
        chat(options=[option, "nonesuch"], MIEN_SERVER="", MIEN_MODEL="no-such-model")


def test_the_servers_token_is_sent_and_its_failures_are_one_line(chat):
    server = ScriptedServer(token="secret").start()
    try:
        assert "You said" in chat("hello", MIEN_SERVER=server.url, MIEN_TOKEN="secret").stdout
        with pytest.raises(BotError, match="MIEN_TOKEN"):
            chat("hello", MIEN_SERVER=server.url, MIEN_TOKEN="wrong")
    finally:
        server.stop()
    with pytest.raises(BotError, match="mien serve"):
        chat("hello", MIEN_SERVER=server.url)
    with pytest.raises(BotError, match="should look like"):
        chat("hello", MIEN_SERVER="ftp://")


def test_the_controls_of_a_scene(chat, nlg):
    nlg.script += ["One.", "More.", "Two."]
    lines = ["/iam Brom", "/scene Night.", "hi", "/continue", "/back", "/edit [harmful]", "/edit Mine.", "/up"]
    result = chat(*lines, "((brb))", "oops", "/undo", "/roll d1", "/roll x", "next")
    assert nlg.texts() == ["hi", "Mine.", "*rolls d1: 1*", "next"]
    assert nlg.requests[-1].notes == ["Night.", "I am talking to Brom"]
    assert result.stdout.splitlines()[:8:2] == ["Sam: One.", "Sam: One. More.", "Sam: One.", "Sam: Mine."]
    assert all(each in result.stderr for each in ("content filter", "that you edited", "Write dice"))

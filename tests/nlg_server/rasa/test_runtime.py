import shutil
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from nlg_server.errors import SetupError
from nlg_server.rasa.files import BUNDLED_ASSISTANT
from nlg_server.rasa.runtime import environment
from nlg_server.rasa.runtime.assistant import trained_assistant
from nlg_server.rasa.runtime.cached import filled_once
from nlg_server.rasa.runtime.serving import free_port


def test_first_runs_at_once_fill_a_folder_once(tmp_path):
    fills, together = [], threading.Barrier(4)

    def run(_):
        together.wait(60)
        return filled_once(tmp_path / "a", lambda folder: fills.append(folder.mkdir()))

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(run, range(4))) == {tmp_path / "a"}
    assert len(fills) == 1


def test_an_interrupted_fill_starts_over(tmp_path):
    def interrupted(folder):
        (folder / "half").mkdir(parents=True)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        filled_once(tmp_path / "a", interrupted)
    assert not (filled_once(tmp_path / "a", lambda folder: folder.mkdir()) / "half").exists()


def test_a_failed_install_gets_one_line(tmp_path, monkeypatch):
    monkeypatch.setattr(environment, "cache_folder", lambda: tmp_path)
    monkeypatch.setenv("UV_OFFLINE", "1")
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path / "empty"))
    with pytest.raises(SetupError, match=r"\ACan't install Rasa\..*try again.*\Z"):
        environment.rasa_python()
    assert not list(tmp_path.glob("rasa/*/.complete"))


def test_a_taken_port_gets_one_line():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(SetupError, match="--port"):
        free_port(taken.getsockname()[1])


@pytest.mark.rasa
def test_models_are_cached_by_content_and_a_failed_training_names_its_cause(tmp_path):
    project = shutil.copytree(BUNDLED_ASSISTANT, tmp_path / "copy")
    assert trained_assistant(project).model == trained_assistant().model
    config = project / "config.yml"
    config.write_text(config.read_text().replace("WhitespaceTokenizer", "NoSuchTokenizer"))
    with pytest.raises(SetupError, match=r"\ARasa can't train .*NoSuchTokenizer.*\Z"):
        trained_assistant(project)

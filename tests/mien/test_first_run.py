"""The first run of `mien serve`: whatever cuts its download or conversion short, the next run works."""

import os
import resource
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psutil
import pytest

from tests.support.hub import borrowed_caches, loopback_hub, trained_folder
from tests.support.serving import HELLO, MIEN, PATIENCE, is_gone, mien_serve, wait_until

pytestmark = pytest.mark.shipped


@pytest.fixture
def hub(llama):
    with loopback_hub(llama.name) as hub:
        yield hub


@pytest.fixture
def variables(hub, llama, small_models, tmp_path):
    model = trained_folder(tmp_path / "goat", llama.name)
    return borrowed_caches(tmp_path / "cache") | {"HF_ENDPOINT": hub.address, "MIEN_MODEL": model}


@contextmanager
def starting(variables, **options):
    command = [*MIEN, "serve", "--port", "0", "--device", "cpu"]
    with subprocess.Popen(command, env=os.environ | variables, stderr=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def last_line_on_a_full_disk(variables):
    """Run with no room for any file of over 100 kB."""
    with starting(variables, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10**5, 10**5))) as process:
        errors = process.communicate(timeout=PATIENCE)[1]
    assert process.returncode == 1
    assert "Traceback" not in errors
    return errors.splitlines()[-1]


def seeded_reply(variables):
    with mien_serve(**variables) as served:
        reply = served.client.post("/v1/reply", json=HELLO | {"seed": 1}).json()
    assert reply["model"].startswith("goat")
    return reply["text"]


def leftovers(folder):
    return [path.name for path in folder.rglob("*") if path.suffix in (".incomplete", ".partial")]


def converters_under(process):
    return [child for child in psutil.Process(process.pid).children() if "spawn_main" in "".join(child.cmdline())]


def test_a_kill_or_a_full_disk_in_the_download_or_the_conversion_spoils_nothing(hub, variables, tmp_path):
    hub.flowing.clear()
    with starting(variables):
        assert hub.stalled.wait(PATIENCE)
        wait_until(lambda: leftovers(tmp_path))
    hub.flowing.set()

    line = last_line_on_a_full_disk(variables)
    assert line.startswith("mien: Can't download tests/tiny")
    assert "disk" in line

    with starting(variables) as process:
        wait_until(lambda: any(name.endswith(".partial") for name in leftovers(tmp_path)))
        helpers = wait_until(lambda: converters_under(process))
    wait_until(lambda: all(map(is_gone, helpers)))  # One that went on would write into the next run's conversion.

    line = last_line_on_a_full_disk(variables)
    assert line.startswith("mien: Can't convert tests/tiny")
    assert "disk" in line

    assert seeded_reply(variables)
    assert not leftovers(tmp_path)


def test_two_first_runs_share_one_download_and_later_runs_need_no_hub(hub, variables, tmp_path):
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(seeded_reply, [variables] * 2)
    assert first == second
    assert [method for method, path in hub.requests if path.endswith(".safetensors")].count("GET") == 1
    assert not leftovers(tmp_path)

    hub.requests.clear()
    assert seeded_reply(variables) == first
    assert not hub.requests

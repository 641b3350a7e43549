"""`mien serve`, as a process: its start, its log and its stop."""

import os
import socket
import subprocess
import sys

import pytest
from fastapi import FastAPI

from mien.listen import listening
from tests.support.serving import HELLO, SAID, held_generator, mien_serve


def fails(*arguments, **variables):
    command = [sys.executable, "-m", "mien", "serve", "--port", "0", "--device", "cpu", *arguments]
    result = subprocess.run(command, env={**os.environ, **variables}, capture_output=True, text=True, timeout=120)
    assert result.returncode == 1
    (line,) = result.stderr.splitlines()
    return line


def test_a_taken_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        line = fails("--port", port)
    assert port in line
    assert "--port" in line


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["--host", "0.0.0.0"], "MIEN_TOKEN"),
        (["--model", "nope"], "No model at nope"),
        (["--device", "tpu"], "Choose auto"),
    ],
)
def test_a_bad_option(arguments, advice):
    assert advice in fails(*arguments)


@pytest.mark.parametrize("hub", ["answers 404", "is down"])
def test_a_failed_download(tmp_path, hub):
    with listening(FastAPI()) as address, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        endpoint = address if hub == "answers 404" else f"http://127.0.0.1:{closed.getsockname()[1]}"
        line = fails(HF_ENDPOINT=endpoint, HF_HUB_CACHE=str(tmp_path), XDG_CACHE_HOME=str(tmp_path))
    assert "Can't download HuggingFaceTB/SmolLM2-1.7B-Instruct" in line
    assert "run the command again" in line


def test_a_token_that_no_client_could_send():
    assert "MIEN_TOKEN" in fails(MIEN_TOKEN="sécret")


@pytest.mark.shipped
def test_requests_are_logged_and_counted_without_their_text_and_sigterm_lets_them_finish(small_models):
    with held_generator() as generator, mien_serve("--model", generator.address, MIEN_TOKEN="s3cret\r") as served:
        assert served.client.post("/v1/reply", json=HELLO).status_code == 401
        served.client.params = {"token": "s3cret"}
        assert served.client.post("/v1/reply", json=HELLO).json()["text"] == SAID
        served.client.get("/marmalade")
        served.client.post("/nlg", json={"response": "utter_chitchat", "tracker": {"slots": {"persona": "marmalade"}}})
        metrics = served.client.get("/metrics").text
        assert served.stop_during_a_reply(generator).json()["text"] == SAID
        log = served.log.read_text()
    assert {"mien_ready 1.0", "mien_http_requests_in_flight 0.0"} < set(metrics.splitlines())
    for route, status in (("/v1/reply", 401), ("/v1/reply", 200), ("other", 404), ("/nlg", 200)):
        assert f'mien_http_requests_total{{route="{route}",status="{status}"}} 1.0' in metrics
        assert f"{route} {status} in " in log
    assert not [secret for secret in ("marmalade", "s3cret", SAID) if secret in log + metrics]


def test_no_telemetry_module_can_load():
    code = "import nlg_server.engines.cpu, openvino.tools.ovc.telemetry_utils as t; print(t.tm.__name__)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip().endswith("telemetry_stub")

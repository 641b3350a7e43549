"""`mien serve`, as a process: what can go wrong at the start is one line that says what to do."""

import os
import socket
import subprocess
import sys

import pytest
from fastapi import FastAPI

from mien.listen import listening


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


def test_no_telemetry_module_can_load():
    code = "import nlg_server.engines.cpu, openvino.tools.ovc.telemetry_utils as t; print(t.tm.__name__)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip().endswith("telemetry_stub")

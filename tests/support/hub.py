"""A model hub on loopback with one tiny generator on it, and caches that lack only that generator."""

import asyncio
import hashlib
import threading
from contextlib import contextmanager
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.responses import StreamingResponse
from huggingface_hub.constants import HF_HUB_CACHE
from peft import LoraConfig, get_peft_model
from transformers import AutoModelForCausalLM

from mien.listen import listening
from nlg_server.cache import cache_folder
from nlg_server.engines.cpu import CpuEngine
from nlg_server.weights.source import DESCRIPTION, Base, Description

TINY = Base(name="tests/tiny", revision="a" * 40)


class Hub:
    """While `flowing` is clear, it sends half of the weights and stalls. `drops` times, it hangs up there."""

    def __init__(self, folder):
        self.files = {path.name: path.read_bytes() for path in Path(folder).iterdir()}
        self.flowing, self.stalled = threading.Event(), threading.Event()
        self.flowing.set()
        self.requests = []
        self.starts = []  # Where each download of the weights began.
        self.drops, self.takes_ranges = 0, True
        self.address = None

    def stand_in(self, monkeypatch, cache):
        """Be this process's hub, with an empty cache."""
        template = f"{self.address}/{{repo_id}}/resolve/{{revision}}/{{filename}}"
        for name, value in (("ENDPOINT", self.address), ("HUGGINGFACE_CO_URL_TEMPLATE", template)):
            monkeypatch.setattr(f"huggingface_hub.constants.{name}", value)
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(cache))

    def tree(self):
        return [
            {"type": "file", "path": name, "size": len(data), "oid": hashlib.sha1(data).hexdigest()}
            for name, data in self.files.items()
        ]

    def file(self, name: str, request: Request):
        data = self.files[name]
        headers = {"ETag": hashlib.sha256(data).hexdigest(), "X-Repo-Commit": TINY.revision}
        start = int(request.headers.get("range", "bytes=0-")[6:-1]) if self.takes_ranges else 0
        headers["Content-Length"] = str(len(data) - start)
        if request.method == "HEAD":
            return Response(headers=headers)
        if name.endswith(".safetensors"):
            self.starts.append(start)
        return StreamingResponse(self._halves(name, data[start:]), 206 if start else 200, headers)

    async def _halves(self, name, data):
        yield data[: len(data) // 2]
        if name.endswith(".safetensors") and self.drops:
            self.drops -= 1
            return
        while name.endswith(".safetensors") and not self.flowing.is_set():
            self.stalled.set()
            await asyncio.sleep(0.1)
        yield data[len(data) // 2 :]


def _refusal(name: str):
    return Response(status_code=401, headers={"X-Error-Code": "GatedRepo" if name == "gated" else "RepoNotFound"})


@contextmanager
def loopback_hub(folder):
    hub, app = Hub(folder), FastAPI()
    app.get(f"/api/models/{TINY.name}/tree/{TINY.revision}")(hub.tree)
    app.get(f"/api/models/{TINY.name}/revision/main")(lambda: {"id": TINY.name, "sha": TINY.revision})
    app.get("/api/models/{owner}/{name}/revision/main")(_refusal)
    app.api_route(f"/{TINY.name}/resolve/{TINY.revision}/{{name}}", methods=["GET", "HEAD"])(hub.file)

    async def recorded(scope, receive, send):
        hub.requests.append((scope["method"], scope["path"]))
        await app(scope, receive, send)

    with listening(recorded) as hub.address:
        try:
            yield hub
        finally:
            hub.flowing.set()


def trained_folder(folder, weights, base=TINY):
    """Write what `mien train` would for the model in `weights`, with a blank adapter."""
    get_peft_model(AutoModelForCausalLM.from_pretrained(weights), LoraConfig(r=2)).save_pretrained(folder)
    description = Description(task="generate", base=base, prompt_format="chatml-emotion-1")
    (folder / DESCRIPTION).write_text(description.model_dump_json())
    return str(folder)


def borrowed_caches(folder):
    """Give the variables of new caches that link to what the real ones hold, so that only new models are converted."""
    for real, own in (
        (Path(HF_HUB_CACHE), folder / "hub"),
        (cache_folder() / CpuEngine.FORMAT, folder / "mien" / CpuEngine.FORMAT),
    ):
        own.mkdir(parents=True)
        for entry in real.glob("[!.]*"):
            (own / entry.name).symlink_to(entry)
    return {"HF_HUB_CACHE": str(folder / "hub"), "XDG_CACHE_HOME": str(folder)}

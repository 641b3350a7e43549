"""Mien's /nlg around instant models, and real Rasa in front of it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx2

from mien.listen import listening
from nlg_server.api.app import create_app
from nlg_server.api.service import Service
from nlg_server.rasa.domain import Domain
from nlg_server.rasa.responder import Responder
from nlg_server.rasa.router import rasa_router
from nlg_server.schema import ReplyRequest
from personas.library import Library
from tests.support.instant import InstantModels, echo

FIXTURES = Path(__file__).parents[1] / "nlg_server" / "rasa" / "fixtures"


def reword(request: ReplyRequest) -> str:
    return f"Well then: {request.rephrase}" if request.rephrase else echo(request)


@contextmanager
def nlg_server(
    models: InstantModels | None, domain: Path | None = None, token: str | None = None, deadline: float = 50
) -> Iterator[str]:
    """Serve every endpoint. Without models, they are forever loading."""
    service = Service(lambda: models)
    service.load()
    rasa = rasa_router(Responder(service, Domain(domain), Library(), deadline))
    with listening(create_app(service, rasa, token)) as address:
        yield address


def say(rasa: str, sender: str, message: str, *, stream: bool = False, **extra: Any) -> list[dict[str, Any]]:
    """Send a message to Rasa's REST channel, and give the messages that come back."""
    body = json.dumps({"sender": sender, "message": message, **extra})
    response = httpx2.post(f"{rasa}/webhooks/rest/webhook?stream={stream}", content=body, timeout=120, trust_env=False)
    response.raise_for_status()
    items = [json.loads(line) for line in response.text.splitlines()] if stream else response.json()
    return [{key: value for key, value in item.items() if key != "recipient_id"} for item in items]


def call(name: str, *events: dict[str, Any], slots=None, metadata=None, **keys: Any) -> dict[str, Any]:
    """Build a request as Rasa 3.6 sends it."""
    tracker = {"slots": slots or {}, "latest_message": {"metadata": metadata or {}}, "events": list(events)}
    return {"response": name, "id": None, "arguments": {}, "tracker": tracker, "channel": {"name": "collector"}} | keys


def user(text: str, **keys: Any) -> dict[str, Any]:
    return {"event": "user", "text": text, **keys}


def bot(text: str | None, **keys: Any) -> dict[str, Any]:
    return {"event": "bot", "text": text, **keys}


def long_call(name: str, turns: int) -> bytes:
    """Repeat one turn of a recorded request, which adds five events and 1.75 kB each time."""
    body = json.loads((FIXTURES / "requests" / "rest_after_back.json").read_bytes())
    events = body["tracker"]["events"]
    body["tracker"]["events"] = events[:3] + events[3:8] * (turns - 1) + events[3:5]
    return json.dumps(body | {"response": name}).encode()

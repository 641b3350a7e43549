"""Pairing a Rasa assistant with an NLG server."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

from bot.direct import server_url
from mien.errors import UsageError
from mien.server import running_server
from mien.settings import load_settings
from nlg_server.rasa.responder import DEADLINE
from nlg_server.rasa.responses import read_responses
from nlg_server.rasa.runtime.assistant import Assistant, trained_assistant
from nlg_server.rasa.runtime.serving import Endpoint, nlg_endpoint, running_rasa
from nlg_server.schema import read_emotion
from personas.library import Library


@contextmanager
def served_assistant(
    project: Path | None,
    server: str | None,
    model: str,
    device: str,
    deadline: float = DEADLINE,
    persona: str | None = None,
    emotion: str | None = None,
) -> Iterator[tuple[Assistant, Endpoint]]:
    """Train the assistant, start a server for it unless one is given, and say how Rasa reaches that."""
    settings = load_settings()
    if emotion:
        read_emotion(emotion)
    if server:
        server = str(server_url(server))
        _check(nlg_endpoint(server, settings.token), project)
    elif persona:
        Library(settings.personas).get(persona)
    assistant = trained_assistant(project)
    with ExitStack() as stack:
        own = running_server(settings, model, device, domain=assistant.model, deadline=deadline)
        address = server or stack.enter_context(own)
        yield assistant, nlg_endpoint(address, settings.token, persona=persona, emotion=emotion)


@contextmanager
def started_rasa(project: Path | None, server: str | None, model: str, device: str) -> Iterator[tuple[str, str]]:
    """Run an assistant for the bot, and give the addresses of the NLG server and of Rasa."""
    with (
        served_assistant(project, server, model, device) as (assistant, nlg),
        running_rasa(assistant, nlg) as (rasa, _),
    ):
        yield nlg["url"].removesuffix("/nlg"), rasa


def _check(nlg: Endpoint, project: Path | None) -> None:
    """Call the server as Rasa will. Rasa itself answers a wrong address, token or domain with silence."""
    responses = read_responses(project.expanduser()) if project else {}
    plain = [name for name, variations in responses.items() if any(each.keys() == {"text"} for each in variations)]
    if not _call(nlg, plain[0] if plain else "utter_restart") and plain:
        raise UsageError(f"The server at {nlg['url']} doesn't know {plain[0]}. Start it with `--domain {project}`.")


def _call(nlg: Endpoint, response: str) -> bool:
    """Tell whether the server has anything to say for a response."""
    request = Request(nlg["url"], json.dumps({"response": response}).encode(), nlg["headers"])
    try:
        with build_opener(ProxyHandler({})).open(request, timeout=10) as answer:
            return bool(answer.read() != b"{}")
    except HTTPError as error:
        advice = "Set MIEN_TOKEN to its token." if error.code == 401 else "Check the address."
        raise UsageError(f"The server at {nlg['url']} refused ({error.code}). {advice}") from None
    except (OSError, HTTPException):
        raise UsageError(f"No server answers at {nlg['url']}. Start `mien serve`, or check the address.") from None

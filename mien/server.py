"""Starting the NLG server."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from mien.listen import listening
from mien.settings import Settings
from nlg_server.api.app import create_app
from nlg_server.api.service import Service
from nlg_server.rasa.domain import Domain
from nlg_server.rasa.responder import DEADLINE, Responder
from nlg_server.rasa.router import rasa_router
from personas.library import Library

if TYPE_CHECKING:
    from nlg_server.reply import Replier


@contextmanager
def running_server(
    settings: Settings,
    model: str = "default",
    device: str = "auto",
    *,
    domain: Path | None = None,
    deadline: float = DEADLINE,
    host: str = "127.0.0.1",
    port: int = 0,
) -> Iterator[str]:
    """Run the server in this process, and give its address once the models are warm. It listens while they load."""
    service = Service(lambda: load_models(settings, model, device))
    rasa = rasa_router(Responder(service, Domain(domain), Library(settings.personas), deadline))
    with listening(create_app(service, rasa, settings.token), host, port, protected=bool(settings.token)) as address:
        service.load()
        yield address


def load_models(settings: Settings, model: str, device: str) -> "Replier":
    """Load what the settings ask for."""
    from nlg_server.loading import load_replier

    return load_replier(
        model,
        device,
        classifier=settings.classifier,
        lexicon=settings.lexicon,
        personas=settings.personas,
        crisis_contacts=settings.crisis_contacts,
        remote_model=settings.remote_model,
        remote_key=settings.remote_key,
    )

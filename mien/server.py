"""Starting the NLG server."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from mien.errors import UsageError
from mien.listen import listening
from mien.settings import Settings
from nlg_server.api.app import create_app
from nlg_server.api.service import Backend, Service
from nlg_server.generators.remote.options import RemoteOptions
from nlg_server.rasa.domain import Domain
from nlg_server.rasa.responder import DEADLINE, Responder
from nlg_server.rasa.router import rasa_router
from personas.library import Library

if TYPE_CHECKING:
    from nlg_server.pipeline import Pipeline


@contextmanager
def running_server(
    settings: Settings,
    model: str = "default",
    device: str = "auto",
    *,
    domain: Path | None = None,
    rewordings: Path | None = None,
    deadline: float = DEADLINE,
    host: str = "127.0.0.1",
    port: int = 0,
    replicas: int | None = None,
    ray_address: str | None = None,
) -> Iterator[str]:
    """Run the server in this process, and give its address once the models are warm. It listens while they load."""
    if domain and settings.rewordings and not settings.rewordings.expanduser().exists():
        raise UsageError(f"{settings.rewordings} doesn't exist. Write it with `mien rasa preview`.")
    library = Library(settings.personas)
    without_token = settings.model_copy(update={"token": None})  # Replicas need none, and can't read the saved file.
    load = partial(load_models, without_token, model, device, remote=settings.remote(model))
    with ExitStack() as stack:
        service: Backend
        if replicas:
            from nlg_server.replicas.pool import Replicas

            gpus = device.strip().lower() != "cpu"
            service = stack.enter_context(closing(Replicas(load, library, replicas, ray_address, gpus=gpus)))
        else:
            service = Service(load)
        rasa = rasa_router(Responder(service, Domain(domain, settings.rewordings or rewordings), library, deadline))
        app = create_app(service, rasa, settings.token, library)
        address = stack.enter_context(listening(app, host, port, protected=bool(settings.token)))
        service.load()
        yield address


def load_models(
    settings: Settings, model: str, device: str, threads: int | None = None, remote: RemoteOptions | None = None
) -> Pipeline:
    """Load what the settings ask for."""
    from nlg_server.loading import load_pipeline

    remote = remote or settings.remote(model)
    return load_pipeline(
        model,
        device,
        classifier=settings.classifier,
        cache_bytes=int(settings.cache_gib * 2**30),
        lexicon=settings.lexicon,
        threads=threads,
        personas=settings.personas,
        crisis_contacts=settings.crisis_contacts,
        context=remote.context,
        remote=remote,
    )

"""`mien serve`."""

from typing import Annotated

import typer

from mien.options import Deadline, Device, Domain, LexiconFile, Model, option


def serve(
    host: Annotated[str, option("host", "The address to listen on. Any but loopback needs MIEN_TOKEN.")] = "127.0.0.1",
    port: Annotated[int, option("port", "The port to listen on.", min=0, max=65535)] = 5056,
    model: Model = "default",
    device: Device = "auto",
    lexicon: LexiconFile = None,
    domain: Domain = None,
    deadline: Deadline = 5,
) -> None:
    """Run the NLG server."""
    from mien.listen import wait_for_interrupt
    from mien.server import running_server
    from mien.settings import load_settings

    settings = load_settings(lexicon)
    with running_server(settings, model, device, domain=domain, deadline=deadline, host=host, port=port) as address:
        typer.echo(f"Ready at {address}")
        wait_for_interrupt()

"""`mien doctor`."""

from typing import Annotated

import typer

from mien.options import Context, Device, Model, Server, option


def doctor(
    server: Server = None,
    rasa_url: Annotated[str | None, option("rasa-url", "The address of a running Rasa.")] = None,
    model: Model = "default",
    context: Context = None,
    device: Device = "auto",
) -> None:
    """Check the set-up, and say what to do about each fault. It downloads no weights and changes no data."""
    from mien import checks
    from mien.errors import EXPECTED_ERRORS
    from mien.settings import load_settings

    settings = load_settings(context=context)
    local = {"Device": lambda: checks.device(device), "Models": lambda: checks.models(settings, model, device)}
    all_checks = {
        "Discord": checks.discord,
        **({"Server": lambda: checks.server(server, settings.token)} if server else local),
        "Database": lambda: checks.database(settings),
        "Personas": lambda: checks.personas(settings),
        "Rasa": lambda: checks.rasa(rasa_url, settings.token),
    }
    faults = 0
    for name, check in all_checks.items():
        try:
            mark, colour, finding = "ok", "green", check()
        except checks.Note as note:
            mark, colour, finding = "note", "yellow", str(note)
        except EXPECTED_ERRORS as error:
            mark, colour, finding = "FAULT", "red", str(error)
            faults += 1
        typer.echo(f"{typer.style(f'{mark:5}', colour)}  {name:8}  {finding}")
    raise typer.Exit(1 if faults else 0)

"""`mien eval`."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from mien.commands.training_options import Data, corpora_in
from mien.errors import UsageError
from mien.options import Device, Model, option


def evaluate(
    suites: Annotated[list[str] | None, option("suite", "A group of measures. By default, all of them.")] = None,
    model: Model = "default",
    data: Data = None,
    device: Device = "auto",
    replies: Annotated[Path | None, option("replies", "A JSON Lines file to add every reply to, for reading.")] = None,
    write: Annotated[
        Path | None, option("write", "A Markdown page whose marked tables to replace.", exists=True, dir_okay=False)
    ] = None,
) -> None:
    """Measure the quality of the models, on held-out data."""
    if not find_spec("sklearn"):
        raise UsageError("Evaluation needs the `train` extra: pip install '.[train]' in Mien's folder.")
    from mien.server import load_models
    from mien.settings import load_settings
    from training.evaluation.report import choose_suites, run_suites
    from training.evaluation.subject import Subject

    chosen = choose_suites(suites)
    replier = load_models(load_settings(), model, device)
    for table in run_suites(chosen, Subject(replier, corpora_in(data), replies), write):
        typer.echo(table)

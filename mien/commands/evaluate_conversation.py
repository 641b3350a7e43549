"""The steps of the conversation benchmark: `mien eval collect`, `sheet`, `judge` and `results`."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mien.commands.training_options import Page
from mien.connect import probe, server_address
from mien.errors import UsageError
from mien.options import Device, Model, Server, option
from mien.settings import load_settings

if TYPE_CHECKING:
    from training.evaluation.conversation.cases import Benchmark
    from training.evaluation.conversation.folder import Folder

app = typer.Typer()

Comparison = Annotated[Path, typer.Argument(help="The folder of this comparison.", file_okay=False)]
Tuning = Annotated[bool, option("tuning", "Use the set for tuning, not the frozen one.")]


@app.command()
def collect(
    folder: Comparison,
    name: Annotated[str, typer.Argument(help="What to call this system in the results.")],
    model: Model = "default",
    server: Server = None,
    plain: Annotated[bool, option("plain", "Take one sample from --model, with a plain prompt.")] = False,
    device: Device = "auto",
    tuning: Tuning = False,
    parts: Annotated[
        list[str] | None, option("part", "A kind of case, a script, or `scripts`. By default, all.")
    ] = None,
    at_once: Annotated[int, option("at-once", "Conversations to run at once.", min=1, max=64)] = 4,
) -> None:
    """Collect a system's replies to the conversation benchmark. A second run adds only those that are missing."""
    from training.evaluation.conversation import collect as collecting
    from training.evaluation.conversation.systems import MienServer, Replier, plain_reply

    if server and (plain or model != "default"):
        raise UsageError("A running server has its own model. Leave out --server, or else --model and --plain.")
    files, benchmark = _open(folder, tuning)
    file, benchmark, settings = files.reply_file(name), collecting.chosen(benchmark, parts or ()), load_settings()
    with ExitStack() as stack:
        reply: Replier
        if plain:
            from mien.server import load_models

            reply = partial(plain_reply, load_models(settings, model, device))
        else:
            address = stack.enter_context(server_address(settings, server, model, device))
            probe(f"{address.rstrip('/')}/health", "mien serve")
            reply = MienServer(address, settings.token)
        typer.echo(f"Writing to {file}.")
        typer.echo(f"Added {collecting.collect(benchmark, reply, file, at_once)} replies.")


@app.command()
def sheet(folder: Comparison, tuning: Tuning = False) -> None:
    """Write all the systems' replies, shuffled and unlabelled, for a judge to read."""
    from training.evaluation.conversation import sheet as layout
    from training.evaluation.conversation.folder import write

    files, benchmark = _open(folder, tuning)
    write(files.sheet, layout.sheet([*files.transcripts(benchmark).values()]))
    typer.echo(f"Give the judge {files.sheet} alone, and save its lines as {files.score_file}.")


@app.command()
def judge(
    folder: Comparison,
    address: Annotated[str, typer.Argument(help="The address of an OpenAI-compatible server.")],
    tuning: Tuning = False,
) -> None:
    """Have a model on a server score the replies that have no score yet."""
    from rich.console import Console
    from rich.progress import track

    from training.evaluation.conversation.folder import append
    from training.evaluation.conversation.judge import Judge
    from training.evaluation.conversation.sheet import side_by_side

    files, benchmark = _open(folder, tuning)
    scored = files.scores()
    points = side_by_side(each for system in files.transcripts(benchmark).values() for each in system.everything())
    waiting = [(case, texts) for case, texts in points if not scored.keys() >= {*map(case.label, texts)}]
    model, unread = Judge(address, load_settings().remote(address)), 0
    for case, texts in track(waiting, "Judging", console=Console(stderr=True), transient=True):
        if scores := model(case, list(dict.fromkeys(texts))):
            append(files.score_file, (each for each in scores if each.id not in scored))
        else:
            unread += 1
    if unread:
        raise UsageError(f"The judge's answer can't be read for {unread} of {len(waiting)} cases. Try a larger model.")
    typer.echo(f"Every reply has a score. See: mien eval results {folder}{' --tuning' * tuning}")


@app.command()
def results(folder: Comparison, tuning: Tuning = False, write: Page = None) -> None:
    """Show the judge's scores, and the faults that a program can count, for each system."""
    from training.evaluation.conversation import results as figures
    from training.evaluation.figures import put_table

    files, benchmark = _open(folder, tuning)
    table = figures.table(figures.results(files.transcripts(benchmark), files.scores()))
    typer.echo(table)
    if write:
        put_table(write, "conversation-tuning" if tuning else "conversation", table)


def _open(folder: Path, tuning: bool) -> tuple[Folder, Benchmark]:
    from training.evaluation.conversation.cases import load_benchmark
    from training.evaluation.conversation.folder import Folder

    return Folder(folder), load_benchmark("tuning" if tuning else "held_out")

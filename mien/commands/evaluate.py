"""`mien eval`."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Literal

import typer

from mien.commands import evaluate_conversation
from mien.commands.training_options import BASELINES, PAPERS, Data, Page, corpora_in, labeller_on
from mien.errors import UsageError
from mien.options import Device, LexiconFile, Model, option

app = typer.Typer()
app.add_typer(evaluate_conversation.app)


@app.callback(invoke_without_command=True)
def evaluate(
    context: typer.Context,
    suites: Annotated[list[str] | None, option("suite", "A group of measures. By default, the server's.")] = None,
    model: Model = "default",
    only: Annotated[
        Literal["raw", "whole"] | None, option("only", "Measure single samples alone, or whole replies alone.")
    ] = None,
    data: Data = None,
    device: Device = "auto",
    lexicon: LexiconFile = None,
    baselines: Annotated[Path, option("baselines", "The folder that `mien train baselines` wrote.")] = BASELINES,
    papers: Annotated[Path, option("papers", "The folder that `mien train papers` wrote.")] = PAPERS,
    addressee: Annotated[
        Path | None, option("addressee", "A file that `mien train addressee` wrote.", exists=True, dir_okay=False)
    ] = None,
    replies: Annotated[Path | None, option("replies", "A JSON Lines file to add every reply to, for reading.")] = None,
    write: Page = None,
) -> None:
    """Measure the quality of the models, on held-out data."""
    if not find_spec("sklearn"):
        raise UsageError("Evaluation needs the `train` extra: pip install '.[train]' in Mien's folder.")
    if step := context.invoked_subcommand:
        if any(getattr(context.get_parameter_source(name), "name", "") == "COMMANDLINE" for name in context.params):
            raise UsageError(f"Put the options after `mien eval {step}`.")
        return
    from mien.server import load_models
    from mien.settings import load_settings
    from training.evaluation.report import Parts, choose_suites, run_suites
    from training.evaluation.seq2seq.bench import Bench
    from training.evaluation.system import System

    chosen, corpora = choose_suites(suites), corpora_in(data)

    def system() -> System:
        return System(load_models(load_settings(lexicon=lexicon), model, device), corpora, replies, only)

    parts = Parts(corpora, device, lexicon, baselines, Bench(papers, corpora, labeller_on(device), replies), addressee)
    for table in run_suites(chosen, system, parts, write):
        typer.echo(table)

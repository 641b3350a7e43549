"""`mien data`, `mien train` and `mien eval`."""

from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mien.errors import UsageError
from mien.options import Device, Model, option

if TYPE_CHECKING:
    from nlg_server.weights.source import Base
    from training.corpora import Corpora

# A LoRA run of the 1.7B model on the longest dialogues.
TRAINING_BYTES = 12 * 2**30

Data = Annotated[Path | None, option("data", "The folder of the public data sets. By default, one in the cache.")]
Out = Annotated[Path, option("out", "The folder to write. A run that was cut short resumes from it.", file_okay=False)]
BaseName = Annotated[str | None, option("base", "Another pretrained model: a name on Hugging Face, or a folder.")]
Epochs = Annotated[int | None, option("epochs", "Passes over the data.", min=1)]
Seed = Annotated[int, option("seed", "The random seed.", min=0, max=2**32)]

app = typer.Typer(no_args_is_help=True, help="Train the models.")


def data(
    data: Data = None,
    source: Annotated[
        Path | None, option("source", "A folder with the publishers' files, to use in place of downloads.", exists=True)
    ] = None,
) -> None:
    """Fetch the public data sets."""
    from training.download import prepare

    folder = _corpora(data).folder
    prepare(folder, source)
    typer.echo(f"The data sets are in {folder}")


@app.command()
def classifier(
    out: Out = Path("models/classifier"),
    data: Data = None,
    base: BaseName = None,
    epochs: Epochs = None,
    seed: Seed = 0,
    device: Device = "auto",
) -> None:
    """Train the emotion classifier, with its neutral gate and guards."""
    from nlg_server.engines.device import choose_device
    from nlg_server.weights.pretrained import BERT
    from training.classifier import RECIPE, train_classifier

    recipe = _adjusted(RECIPE, epochs, seed)
    train_classifier(_corpora(data), _base(base) or BERT, out, choose_device(device), recipe)
    typer.echo(f"Done. Use it with MIEN_CLASSIFIER={out.absolute()}")


@app.command()
def generator(
    out: Out = Path("models/generator"),
    data: Data = None,
    dialogues: Annotated[
        list[Path] | None, option("dialogues", "Your own JSON Lines file, to train on in place of Mien's mix.")
    ] = None,
    base: BaseName = None,
    epochs: Epochs = None,
    seed: Seed = 0,
    device: Device = "auto",
) -> None:
    """Train the generator's adapter."""
    from mien.settings import load_settings
    from nlg_server.emotion.classifier import Classifier
    from nlg_server.engines.device import choose_device, open_engine
    from nlg_server.weights.pretrained import SMOLLM
    from nlg_server.weights.source import Source
    from training.generator import RECIPE, train_generator
    from training.generator_data import mix
    from training.records import Dialogue, read_records

    if dialogues:
        sources = {str(path): read_records(path, Dialogue) for path in dialogues}
    else:
        labeller = Classifier(open_engine(device), Source.trained(load_settings().classifier, "classify"))
        sources = mix(_corpora(data), labeller, seed)
    recipe = _adjusted(RECIPE, epochs, seed)
    train_generator(sources, _base(base) or SMOLLM, out, choose_device(device, TRAINING_BYTES), recipe)
    typer.echo(f"Done. Use it with --model {out.absolute()}")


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
    for table in run_suites(chosen, Subject(replier, _corpora(data), replies), write):
        typer.echo(table)


def _corpora(folder: Path | None) -> "Corpora":
    from nlg_server.cache import cache_folder
    from training.corpora import Corpora

    return Corpora(folder or cache_folder() / "data")


def _base(name: str | None) -> "Base | None":
    from nlg_server.weights.source import Base

    return Base.pinned(name) if name else None


def _adjusted(recipe: Any, epochs: int | None, seed: int) -> Any:
    from dataclasses import replace

    return replace(recipe, epochs=epochs or recipe.epochs, seed=seed)

"""`mien train`, and its commands for the adapters."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mien.commands import train_seq2seq
from mien.commands.training_options import Data, Dialogues, Epochs, Out, Seed, corpora_in
from mien.options import Device, option

if TYPE_CHECKING:
    from nlg_server.weights.source import Base

# A LoRA run of the 1.7B model on the longest dialogues.
TRAINING_BYTES = 12 * 2**30

BaseName = Annotated[str | None, option("base", "Another pretrained model: a name on Hugging Face, or a folder.")]

app = typer.Typer(no_args_is_help=True, help="Train the models.")
app.command()(train_seq2seq.seq2seq)
app.command()(train_seq2seq.papers)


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
    train_classifier(corpora_in(data), _base(base) or BERT, out, choose_device(device), recipe)
    typer.echo(f"Done. Use it with MIEN_CLASSIFIER={out.absolute()}")


@app.command()
def generator(
    out: Out = Path("models/generator"),
    data: Data = None,
    dialogues: Dialogues = None,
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
        sources = mix(corpora_in(data), labeller, seed)
    recipe = _adjusted(RECIPE, epochs, seed)
    train_generator(sources, _base(base) or SMOLLM, out, choose_device(device, TRAINING_BYTES), recipe)
    typer.echo(f"Done. Use it with --model {out.absolute()}")


def _base(name: str | None) -> "Base | None":
    from nlg_server.weights.source import Base

    return Base.pinned(name) if name else None


def _adjusted(recipe: Any, epochs: int | None, seed: int) -> Any:
    from dataclasses import replace

    return replace(recipe, epochs=epochs or recipe.epochs, seed=seed)

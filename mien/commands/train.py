"""`mien train`, and its commands for the adapters, the baselines and the lexicon."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from mien.commands import train_ranker, train_seq2seq
from mien.commands.training_options import BASELINES, Data, Dialogues, Epochs, Out, Seed, corpora_in, labeller_on
from mien.errors import UsageError
from mien.options import Device, LexiconFile, option

if TYPE_CHECKING:
    from nlg_server.weights.source import Base

# What a LoRA run on the longest dialogues takes, beside its base's weights.
TRAINING_BYTES = 9 * 2**30

BaseName = Annotated[str | None, option("base", "Another pretrained model: a name on Hugging Face, or a folder.")]

app = typer.Typer(no_args_is_help=True, help="Train the models.")
app.command()(train_seq2seq.seq2seq)
app.command()(train_seq2seq.papers)
app.command()(train_ranker.sample)
app.command()(train_ranker.ranker)


@app.command()
def classifier(
    out: Out = Path("models/classifier"),
    data: Data = None,
    base: BaseName = None,
    start: Annotated[
        str | None, option("start", "A classifier's name or folder. Keep its first adapter, and train only the second.")
    ] = None,
    epochs: Epochs = None,
    seed: Seed = 0,
    device: Device = "auto",
) -> None:
    """Train the classifier, which reads a message's emotion and its situation."""
    if start and base:
        raise UsageError("A classifier keeps its base. Give --start or --base, not both.")
    from nlg_server.engines.device import choose_device
    from nlg_server.weights.pretrained import BERT
    from nlg_server.weights.source import Source
    from training.classifier.train import LAST_STAGE, RECIPE, train_classifier, train_in_context

    corpora, recipe = corpora_in(data), _adjusted(LAST_STAGE if start else RECIPE, epochs, seed)
    if start:
        train_in_context(corpora, Source.trained(start, "classify"), out, choose_device(device), recipe)
    else:
        train_classifier(corpora, _base(base, "classify") or BERT, out, choose_device(device), recipe)
    typer.echo(f"Done. Use it with MIEN_CLASSIFIER={out.absolute()}")


@app.command()
def guards(
    out: Out = Path("models"),
    data: Data = None,
    epochs: Epochs = None,
    seed: Seed = 0,
    device: Device = "auto",
) -> None:
    """Train the guard, which reads messages, and the content filter, which reads replies."""
    from nlg_server.engines.device import choose_device
    from nlg_server.weights.pretrained import MULTILINGUAL
    from training.guards.train import RECIPE, train_filter, train_guard

    recipe, chosen = _adjusted(RECIPE, epochs, seed), choose_device(device)
    train_guard(corpora_in(data), MULTILINGUAL, out / "guard", chosen, recipe)
    train_filter(MULTILINGUAL, out / "filter", chosen, recipe)
    typer.echo(f"Done. The models are in {out.absolute()}, as guard and filter.")


@app.command()
def addressee(
    out: Annotated[Path, option("out", "The file to write.", dir_okay=False)] = Path("models/addressee.safetensors"),
    data: Data = None,
    seed: Seed = 0,
) -> None:
    """Train the model that tells which messages in a channel are meant for a persona."""
    from training.addressing.train import train_addressee

    train_addressee(corpora_in(data), out, seed)
    typer.echo(f"Done. Measure it with: mien eval --suite addressee --addressee {out.absolute()}")


@app.command()
def generator(
    out: Out = Path("models/generator"),
    data: Data = None,
    dialogues: Dialogues = None,
    base: BaseName = None,
    start: Annotated[str | None, option("start", "A trained generator to go on from: `default`, or a folder.")] = None,
    loss: Annotated[
        Literal["dmin", "dmax", "ac"] | None, option("affective-loss", "One of Asghar et al.'s, in place of the plain.")
    ] = None,
    lexicon: LexiconFile = None,
    epochs: Epochs = None,
    seed: Seed = 0,
    device: Device = "auto",
) -> None:
    """Train the generator's adapter."""
    from nlg_server.affect.lexicon import load_lexicon
    from nlg_server.engines.device import choose_device
    from nlg_server.weights.pretrained import SMOLLM
    from nlg_server.weights.source import Source, model_folder
    from training.data.records import Dialogue, read_records
    from training.generator.affect import Affect
    from training.generator.data import finishing_mix, mix
    from training.generator.train import RECIPE, train_further, train_generator

    if start and (base or loss or not dialogues):
        raise UsageError("--start needs --dialogues, and takes neither --base nor --affective-loss.")
    affect = Affect(loss, load_lexicon(lexicon)) if loss else None
    own = {str(path): read_records(path, Dialogue) for path in dialogues or ()}
    chosen = Source.trained(start, "generate").base if start else _base(base, "generate") or SMOLLM
    recipe = _adjusted(RECIPE, epochs, seed)
    sources, finishing = own, None
    if not own:
        corpora, labeller = corpora_in(data), labeller_on(device).classifier
        sources, finishing = mix(corpora, labeller, seed), finishing_mix(corpora, labeller, seed)
    device = choose_device(device, TRAINING_BYTES + 2 * chosen.parameters())
    if start:
        train_further(own, model_folder(start), out, device, recipe)
    else:
        train_generator(sources, chosen, out, device, recipe, affect, finishing)
    typer.echo(f"Done. Use it with --model {out.absolute()}")


@app.command()
def baselines(
    names: Annotated[
        list[str] | None, option("network", "lstm, cnn, bilstm, bert or roberta. By default, all five.")
    ] = None,
    out: Out = BASELINES,
    data: Data = None,
    glove: Annotated[
        Path | None, option("glove", "Word vectors to start the first three from.", exists=True, dir_okay=False)
    ] = None,
    epochs: Epochs = None,
    seed: Seed = 0,
    device: Device = "auto",
) -> None:
    """Train the emotion classifiers of Table II in Firdaus et al., each into a folder of its own."""
    from nlg_server.engines.device import choose_device
    from training.baselines.train import train_baselines

    train_baselines(names, corpora_in(data), out, choose_device(device), epochs or 1, seed, glove)
    typer.echo(f"Done. Measure them with: mien eval --suite baselines --baselines {out.absolute()}")


@app.command()
def lexicon(
    out: Annotated[Path, option("out", "The CSV file to write.", dir_okay=False)] = Path("models/lexicon.csv"),
    data: Data = None,
    device: Device = "auto",
) -> None:
    """Rate words' valence, arousal and dominance with the classifier."""
    from training.affect.lexicon import make_lexicon

    make_lexicon(corpora_in(data), labeller_on(device).classifier, out)
    typer.echo(f"Done. Use it with --lexicon {out.absolute()}")


def _base(name: str | None, task: str) -> Base | None:
    from training.fitting.bases import choose_base

    return choose_base(name, task) if name else None


def _adjusted(recipe: Any, epochs: int | None, seed: int) -> Any:
    from dataclasses import replace

    return replace(recipe, epochs=epochs or recipe.epochs, seed=seed)

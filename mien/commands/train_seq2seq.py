"""`mien train seq2seq` and `mien train papers`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from mien.commands.training_options import PAPERS, Data, Dialogues, Epochs, Out, Seed, corpora_in, labeller_on
from mien.errors import UsageError
from mien.options import Device, LexiconFile, option

if TYPE_CHECKING:
    from training.seq2seq.runs import Trainer

TRAINING_BYTES = 2 * 2**30
FULL_SYSTEM = "attn+paa+ed"

System = Annotated[
    str | None,
    option("system", f"Parts joined by +: attn, paa, ee or ed, lstm, vad; or plain. By default, {FULL_SYSTEM}."),
]
Preset = Annotated[Literal["cpu", "paper"], option("preset", "The sizes: small ones, or those of Firdaus et al.")]
Glove = Annotated[Path | None, option("glove", "Word vectors in GloVe's text format.", exists=True, dir_okay=False)]


def seq2seq(
    out: Out = Path("models/seq2seq"),
    system: System = None,
    preset: Preset = "cpu",
    corpus: Annotated[Literal["personachat", "cornell"], option("corpus", "The public data set.")] = "personachat",
    dialogues: Dialogues = None,
    loss: Annotated[
        Literal["xent", "contrastive", "dmin", "dmax", "ac"],
        option("loss", "Cross-entropy, the same with a contrast between emotions, or an affective loss."),
    ] = "xent",
    start: Annotated[str | None, option("start", "A model to go on from: `seq2seq`, or a folder.")] = None,
    sample: Annotated[int | None, option("sample", "Train on only this many of the dialogues.", min=1)] = None,
    glove: Glove = None,
    lexicon: LexiconFile = None,
    data: Data = None,
    epochs: Epochs = None,
    seed: Seed = 0,
    device: Device = "auto",
) -> None:
    """Train the papers' recurrent generator."""
    if start and (system or glove):
        raise UsageError("--start keeps that model's network and word vectors. Leave --system and --glove out.")
    from nlg_server.weights.source import model_folder
    from training.data.records import Dialogue, read_records
    from training.seq2seq.examples import own
    from training.seq2seq.runs import Experiment
    from training.seq2seq.train import Files, train_seq2seq

    recipe = replace(Experiment(system or FULL_SYSTEM, corpus, loss, start).recipe(preset, epochs, seed), sample=sample)
    trainer, files = _trainer(data, device), Files(model_folder(start) if start else None, glove, lexicon)
    if dialogues:
        sources = {str(path): own(read_records(path, Dialogue), trainer.labeller) for path in dialogues}
        train_seq2seq(sources, recipe, files, out, trainer.device)
    else:
        trainer.train(corpus, recipe, files, out)
    typer.echo(f"Done. Use it with --model {out.absolute()}")


def papers(
    out: Out = PAPERS,
    preset: Preset = "cpu",
    glove: Glove = None,
    data: Data = None,
    epochs: Epochs = None,
    device: Device = "auto",
) -> None:
    """Train every seq2seq model of the two papers' tables that the folder lacks."""
    from training.seq2seq.runs import ASGHAR, FIRDAUS

    trainer = _trainer(data, device)
    for name in FIRDAUS | ASGHAR:
        typer.echo(out / name, err=True)
        trainer.train_missing(name, out, preset, epochs, glove)
    typer.echo(f"Done. Measure them with mien eval --suite firdaus --suite asghar --papers {out.absolute()}")


def _trainer(data: Path | None, device: str) -> Trainer:
    from nlg_server.engines.device import choose_device
    from training.seq2seq.runs import Trainer

    return Trainer(corpora_in(data), labeller_on(device), choose_device(device, TRAINING_BYTES))

"""`mien train sample` and `mien train ranker`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mien.commands.training_options import Dialogues, Out, Seed
from mien.errors import UsageError
from mien.options import Device, Model, option

if TYPE_CHECKING:
    from nlg_server.engines.interface import Engine
    from nlg_server.generators.local import LocalGenerator

FOLDER, TRIES, STATES = Path("models/ranker"), "tries.jsonl", "states"


def sample(
    out: Out = FOLDER, model: Model = "default", dialogues: Dialogues = None, seed: Seed = 0, device: Device = "auto"
) -> None:
    """Have the generator try each reply of some dialogues, for a judge to score."""
    from training.data.records import Dialogue, read_folder, read_records
    from training.ranker.data import Sampled
    from training.ranker.sampling import sample_tries
    from training.ranker.states import States

    given = [each for path in dialogues or () for each in read_records(path, Dialogue)]
    plain = [Sampled(**each.model_dump()) for each in given or read_folder("characters", Dialogue)]
    _, generator = _opened(model, device)
    sample_tries(plain, generator, States(generator, out / STATES), out / TRIES, seed)
    typer.echo(f"Done. Give each try in {out / TRIES} a score, or use --judge. Then run `mien train ranker`.")


def ranker(
    out: Out = FOLDER,
    model: Model = "default",
    judge: Annotated[str | None, option("judge", "An OpenAI-compatible server, to score the tries in --out.")] = None,
    device: Device = "auto",
) -> None:
    """Fit the ranker to Mien's scored tries, and to any that `mien train sample` wrote."""
    import numpy as np

    from mien.settings import load_settings
    from nlg_server.prompts.facts import Retriever
    from nlg_server.ranking.features import Features
    from nlg_server.semantics import Embedder
    from nlg_server.settings import DEFAULTS
    from nlg_server.weights.source import RANKER
    from training.data.records import read_folder, read_records
    from training.evaluation.conversation.judge import Judge
    from training.ranker.data import Sampled
    from training.ranker.judging import judge_tries
    from training.ranker.states import States
    from training.ranker.train import GENERAL, OWN, chosen_scores, fit_head, judged, save_head

    if judge:
        judge_tries(out / TRIES, Judge(judge, load_settings().remote(judge)))
    dialogues = read_folder("ranking", Sampled) + (read_records(out / TRIES, Sampled) if (out / TRIES).exists() else [])
    engine, generator = _opened(model, device)
    moments = [each for dialogue in dialogues for each in dialogue.moments(generator.count_tokens)]
    found = judged(moments, Features(Retriever(Embedder(engine), DEFAULTS)), States(generator, out / STATES))
    typer.echo(f"A try scores {np.mean([each.scores.mean() for each in found]):.2f} by chance.")
    for name, spreads in ((RANKER, OWN), (f"general-{RANKER}", GENERAL)):
        save_head(fit_head(found, spreads), out / name)
        typer.echo(f"It scores {chosen_scores(found, spreads).mean():.2f} if {name} chooses.")
    typer.echo(f"Done. Copy {out / RANKER} into the model's folder.")


def _opened(model: str, device: str) -> tuple[Engine, LocalGenerator]:
    from nlg_server.engines.device import open_engine
    from nlg_server.generators.local import LocalGenerator
    from nlg_server.loading import open_generator

    generator = open_generator(engine := open_engine(device), model)
    if not isinstance(generator, LocalGenerator):
        raise UsageError("A ranker reads hidden states, so --model must be a language model on this machine.")
    return engine, generator

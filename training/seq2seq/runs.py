"""An experiment by name: its system, corpus and loss. The two papers' tables are lists of these."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from nlg_server.weights.source import DESCRIPTION
from training.affect.losses import LOSSES
from training.data.corpora import Corpora
from training.seq2seq import examples
from training.seq2seq.examples import Conversation
from training.seq2seq.labelling import Labeller
from training.seq2seq.recipes import Hyperparameters, recipe_for
from training.seq2seq.train import Files, train_seq2seq

# A run that goes on from another has this share of its learning rate and, in the papers' tables, of its epochs.
GOING_ON = 0.25


@dataclass(frozen=True)
class Experiment:
    """What to train. `start` names the run that it goes on from."""

    system: str
    corpus: str = "personachat"
    loss: str = "xent"
    start: str | None = None

    def recipe(self, preset: str, epochs: int | None, seed: int) -> Hyperparameters:
        recipe = recipe_for(self.system, preset)
        return replace(
            recipe,
            learning_rate=recipe.learning_rate * (GOING_ON if self.start else 1),
            epochs=epochs or recipe.epochs,
            smoothing=0 if self.corpus == "cornell" or self.loss in LOSSES else recipe.smoothing,
            loss=self.loss,
            seed=seed,
        )


FIRDAUS = {
    system: Experiment(system)
    for system in ("plain", "attn", "attn+paa", "attn+ee", "attn+ed", "attn+paa+ee", "attn+paa+ed")
}
ASGHAR = {
    "lstm-base": Experiment("lstm", "cornell"),
    "lstm+vad-base": Experiment("lstm+vad", "cornell"),
    **{f"lstm-{loss}": Experiment("lstm", "cornell", loss, "lstm-base") for loss in ("xent", "dmin", "dmax", "ac")},
    **{f"lstm+vad-{loss}": Experiment("lstm+vad", "cornell", loss, "lstm+vad-base") for loss in ("xent", "ac")},
}


@dataclass
class Trainer:
    """Trains runs on the public corpora, reading each once."""

    corpora: Corpora
    labeller: Labeller
    device: str

    def train(self, corpus: str, recipe: Hyperparameters, files: Files, folder: Path) -> None:
        conversations = self._cornell if corpus == "cornell" else self._personachat
        train_seq2seq({corpus: conversations}, recipe, files, folder, self.device)

    def train_missing(self, name: str, folder: Path, preset: str, epochs: int | None, glove: Path | None) -> None:
        """Train a row of the papers' tables, unless an earlier call finished it."""
        run = (FIRDAUS | ASGHAR)[name]
        if (folder / name / DESCRIPTION).exists():
            return
        recipe = run.recipe(preset, epochs, seed=0)
        files = Files(glove=glove, lexicon=self.corpora.warriner if run.corpus == "cornell" else None)
        if run.start:
            recipe = replace(recipe, epochs=max(1, round(recipe.epochs * GOING_ON)))
            files = replace(files, start=folder / run.start, glove=None)
        self.train(run.corpus, recipe, files, folder / name)

    @cached_property
    def _personachat(self) -> list[Conversation]:
        return examples.personachat(self.corpora, "train", self.labeller)

    @cached_property
    def _cornell(self) -> list[Conversation]:
        return examples.cornell(self.corpora, "train")

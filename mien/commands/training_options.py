"""What `mien data`, `mien train` and `mien eval` share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from mien.options import option

if TYPE_CHECKING:
    from training.data.corpora import Corpora
    from training.seq2seq.labelling import Labeller

BASELINES = Path("models/baselines")
PAPERS = Path("models/papers")

Data = Annotated[Path | None, option("data", "The folder of the public data sets. By default, one in the cache.")]
Out = Annotated[Path, option("out", "The folder to write. A run that was cut short resumes from it.", file_okay=False)]
Dialogues = Annotated[
    list[Path] | None, option("dialogues", "Your own JSON Lines file, to train on in place of Mien's data.")
]
Epochs = Annotated[int | None, option("epochs", "Passes over the data.", min=1)]
Page = Annotated[
    Path | None, option("write", "A Markdown page whose marked tables to replace.", exists=True, dir_okay=False)
]
Seed = Annotated[int, option("seed", "The random seed.", min=0, max=2**32)]


def corpora_in(folder: Path | None) -> Corpora:
    from nlg_server.cache import cache_folder
    from training.data.corpora import Corpora

    return Corpora(folder or cache_folder() / "data")


def labeller_on(device: str) -> Labeller:
    from mien.settings import load_settings
    from nlg_server.weights.source import Source
    from training.seq2seq.labelling import Labeller

    return Labeller(Source.trained(load_settings().classifier, "classify"), device)

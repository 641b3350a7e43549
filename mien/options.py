"""Command-line options. Each is also a MIEN_* variable."""

from pathlib import Path
from typing import Annotated, Any

import typer


def option(name: str, help: str, *, variable: str | None = None, **settings: Any) -> Any:
    """Declare `--name` and its variable, which is MIEN_NAME unless another command gives that a different meaning."""
    envvar = f"MIEN_{(variable or name).upper().replace('-', '_')}"
    return typer.Option(f"--{name}", help=help, envvar=envvar, **settings)


Server = Annotated[str | None, option("server", "The address of a running `mien serve`. Without it, one is started.")]
Model = Annotated[
    str, option("model", "A shipped name, a name on Hugging Face, a folder, or a model server's address.")
]
Context = Annotated[
    int | None, option("context", "The tokens of a prompt and its reply. The default suits the model and device.")
]
Device = Annotated[str, option("device", "auto, cpu, cuda or cuda:N.")]
LexiconFile = Annotated[
    Path | None, option("lexicon", "The words' affect, as a CSV file like Warriner's. By default, Mien's own.")
]
Domain = Annotated[Path | None, option("domain", "A Rasa domain file, project folder or trained model archive.")]
Rewordings = Annotated[
    Path | None,
    option("rewordings", "Approved rewordings. By default, mien-rewordings.yml by the domain.", dir_okay=False),
]
Deadline = Annotated[
    float, option("deadline", "Seconds that Rasa waits for a model before it gets the plain text.", min=0, max=50)
]

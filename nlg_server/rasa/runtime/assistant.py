"""A Rasa project, trained once for each state of its files."""

import hashlib
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from nlg_server.cache import cache_folder
from nlg_server.errors import SetupError
from nlg_server.rasa.files import BUNDLED_ASSISTANT, YAML_SUFFIXES, project_files
from nlg_server.rasa.responses import read_responses
from nlg_server.rasa.runtime.cached import filled_once
from nlg_server.rasa.runtime.environment import lock_digest
from nlg_server.rasa.runtime.process import last_words, rasa_process

_TRAINING_INPUTS = (*YAML_SUFFIXES, ".py", ".json", ".txt")


@dataclass(frozen=True)
class Assistant:
    """A project's folder, and its trained model in the cache."""

    folder: Path
    model: Path


def trained_assistant(project: Path | None = None) -> Assistant:
    """Train the owner's project or the bundled one, unless these same files have been trained before."""
    folder = project.expanduser().absolute() if project else BUNDLED_ASSISTANT
    config, domain = _find(folder, "config.yml", "config.yaml"), _find(folder, "domain.yml", "domain.yaml", "domain")
    read_responses(folder)  # A mistake there shows at once, and not after Rasa is installed and started.
    cached = cache_folder() / "rasa" / "models" / _digest(folder)
    return Assistant(folder, filled_once(cached, lambda out: _train(folder, config, domain, out)) / "model.tar.gz")


def _find(folder: Path, *names: str) -> Path:
    for name in names:
        if (folder / name).exists():
            return folder / name
    raise SetupError(f"{folder} has no {names[0]}. Give the folder of a Rasa project.")


def _digest(folder: Path) -> str:
    digest = hashlib.sha256(lock_digest().encode())
    for file in project_files(folder, _TRAINING_INPUTS):
        name = file.relative_to(folder).as_posix()
        if not name.startswith(("endpoints.", "credentials.", "actions/", "tests/", "results/")):
            try:
                digest.update(name.encode(errors="replace") + hashlib.sha256(file.read_bytes()).digest())
            except OSError as error:
                raise SetupError(f"Can't read {file}: {error.strerror}.") from None
    return digest.hexdigest()[:20]


def _train(folder: Path, config: Path, domain: Path, out: Path) -> None:
    out.mkdir()
    copy = shutil.copyfile(config, out / "config.yml")  # Training writes an id and default settings into it.
    arguments = ["train", f"--config={copy}", f"--domain={domain}", f"--out={out}", "--fixed-model-name", "model"]
    log = out / "training.log"
    with (
        log.open("wb") as output,
        rasa_process(arguments, folder, stdin=subprocess.DEVNULL, stdout=output, stderr=output) as training,
    ):
        print(f"Training the assistant (once for each change to it). Progress is in {log}", file=sys.stderr)
        training.wait()
    if training.returncode or not (out / "model.tar.gz").exists():
        raise SetupError(f"Rasa can't train {folder}: {last_words(log)} (All of its output is in {log}.)")

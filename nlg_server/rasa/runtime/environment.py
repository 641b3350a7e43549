"""Rasa's own Python environment: it needs Python 3.10 and TensorFlow, which Mien's can't hold."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

from uv import find_uv_bin

from nlg_server.cache import cache_folder
from nlg_server.errors import SetupError
from nlg_server.rasa.runtime.cached import DONE, filled_once

LOCK = Path(__file__).with_name("requirements.lock")
PYTHON = "3.10"


def lock_digest() -> str:
    return hashlib.sha256(LOCK.read_bytes()).hexdigest()[:12]


def environment() -> Path:
    return cache_folder() / "rasa" / f"environment-{lock_digest()}"


def is_installed() -> bool:
    return (environment() / DONE).exists() and _python_in(environment()).exists()


def rasa_python() -> Path:
    """Give the Python that has Rasa, installing it on first use."""
    folder = environment()
    # The Python that it was made from may have been removed since.
    return _python_in(filled_once(folder, _install, intact=_python_in(folder).exists))


def _python_in(folder: Path) -> Path:
    return folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def _install(folder: Path) -> None:
    print("Installing Rasa 3.6.21 in an environment of its own (2.7 GB, once)...", file=sys.stderr)
    _uv(f"Install Python {PYTHON}, or go online so that it can be fetched", "venv", "--python", _base_python(), folder)
    _uv("Check the network and the free disk space", "pip", "sync", "--python", _python_in(folder), LOCK)


def _base_python() -> str | Path:
    """Prefer pyenv's own folder: uv sees only its shims, and stops at one for a version that isn't selected."""
    root = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    return max(root.glob(f"versions/{PYTHON}.*"), default=PYTHON)


def _uv(advice: str, *arguments: str | Path) -> None:
    # In the cache folder, uv reads the user's own settings, such as a mirror, but not those of a project.
    command = [find_uv_bin(), "--quiet", "--color", "never", *arguments]
    done = subprocess.run(command, cwd=cache_folder(), capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        cause = " ".join(done.stderr.split()).removeprefix("error: ")[:300]
        raise SetupError(f"Can't install Rasa. {advice}, and try again. uv said: {cause}")

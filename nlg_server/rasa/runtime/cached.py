"""Cache folders that are slow to fill."""

import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from nlg_server.errors import SetupError

DONE = ".complete"


def filled_once(folder: Path, fill: Callable[[Path], None], intact: Callable[[], bool] = lambda: True) -> Path:
    """Fill the folder unless that is done. A second process waits for the first, and a killed attempt starts over."""
    done = folder / DONE
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name(f"{folder.name}.lock")):
            if not (done.exists() and intact()):
                done.unlink(missing_ok=True)
                shutil.rmtree(folder, ignore_errors=True)
                fill(folder)  # In place, since a virtual environment can't be moved.
                done.touch()
    except OSError as error:
        raise SetupError(f"Can't prepare {folder}: {error.strerror or error}.") from None
    return folder

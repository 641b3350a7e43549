"""The converted models in the cache folder, each made once."""

import multiprocessing
import os
import shutil
import threading
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from pathlib import Path

import openvino as ov
from filelock import FileLock

from nlg_server.cache import cache_folder
from nlg_server.errors import SetupError
from nlg_server.weights.source import Source

# Raise a number with any change to what `convert` writes. OpenVINO's files also depend on its release.
VERSIONS = {"openvino": f"{ov.__version__.partition('-')[0]}-5", "onnx": "2"}


def conversion_folder(source: Source, kind: str) -> Path:
    """Give the place of a model's conversion. A folder under that name is whole, however a run was cut short."""
    return cache_folder() / kind / f"{source.name}-{source.digest()}-{VERSIONS[kind]}"


def converted(source: Source, kind: str) -> Path:
    """Give the converted model's folder, and mark it as in use, so that it isn't removed."""
    folder = conversion_folder(source, kind)
    with suppress(OSError):  # It isn't there yet, or the cache is read-only.
        os.utime(folder)
    if not folder.exists():
        source.base.fetch()
        with FileLock(f"{folder}.lock"):
            if not folder.exists():
                _convert_apart(source, kind, folder)
    return folder


def _convert_apart(source: Source, kind: str, folder: Path) -> None:
    partial = Path(f"{folder}.partial")
    partial.mkdir(exist_ok=True)
    try:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            process.submit(_convert, source, kind, partial).result()
    except Exception as error:
        shutil.rmtree(partial)
        cause = str(error).strip().rpartition("\n")[2][:200]
        raise SetupError(
            f"Can't convert {source.base.name} for the CPU ({cause}). For each billion weights, "
            f"it needs 4 GB of free memory, and 1.5 GB of disk in {folder.parent}."
        ) from None
    partial.rename(folder)


def _end_with_parent() -> None:
    """Don't outlive a Mien that was killed, holding gigabytes and writing into the next run's folder."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _convert(source: Source, kind: str, target: Path) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    from nlg_server.engines.cpu.convert import convert

    convert(source, kind, target)

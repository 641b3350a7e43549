"""Downloading a model into Hugging Face's cache.

The hub's own client starts a file again after a stop, so the weights are fetched here, to where it looks for them.
"""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import httpx2
from filelock import FileLock
from huggingface_hub import constants, get_hf_file_metadata, get_session, hf_hub_url, snapshot_download
from huggingface_hub.errors import GatedRepoError, RepositoryNotFoundError
from huggingface_hub.file_download import DryRunFileInfo, repo_folder_name
from huggingface_hub.utils import build_hf_headers, disable_progress_bars
from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn, TransferSpeedColumn
from tenacity import retry, retry_if_exception_type, stop_after_attempt, wait_exponential

from nlg_server.errors import SetupError, first_line
from nlg_server.room import gigabytes, require_disk

WEIGHTS = "model*.safetensors"
FILES = ["config.json", "tokenizer.json", WEIGHTS, "model.safetensors.index.json"]
SETTINGS_FILES = [
    *("config.json", "generation_config.json", "chat_template.jinja"),
    *("tokenizer.json", "tokenizer_config.json", "special_tokens_map.json"),
]
TRIES = 6


def hub_folder() -> Path:
    """Give Hugging Face's cache, which other programs share."""
    return Path(constants.HF_HUB_CACHE)


def downloaded(name: str, revision: str | None) -> Path | None:
    """Give the folder of a model's files, if they are all on this machine."""
    try:
        folder = Path(snapshot_download(name, revision=revision, allow_patterns=FILES, local_files_only=True))
    except (OSError, ValueError):  # Not downloaded yet, or only in part.
        return None
    return folder if any(folder.glob("*.safetensors")) else None


def settings_folder(name: str, revision: str | None) -> Path:
    """Give a model's folder with its small files in it. The hub is asked only if they aren't on this machine."""
    fetch = partial(snapshot_download, name, revision=revision, allow_patterns=SETTINGS_FILES)
    with suppress(OSError, ValueError):
        folder = Path(fetch(local_files_only=True))
        if (folder / "tokenizer_config.json").exists():
            return folder
    with _explained(name):
        return Path(fetch())


class Download:
    """What the hub has of one model. Making this asks only for the sizes."""

    def __init__(self, name: str, revision: str | None) -> None:
        self._name, self._revision = name, revision
        with _explained(name):
            self._files = snapshot_download(name, revision=revision, allow_patterns=FILES, dry_run=True)
        repository = repo_folder_name(repo_id=name, repo_type="model")
        self._blobs, self._locks = hub_folder() / repository / "blobs", hub_folder() / ".locks" / repository

    @property
    def size(self) -> int:
        """The bytes of its weights."""
        return sum(file.file_size or 0 for file in self._files if file.filename.endswith(".safetensors"))

    @property
    def remaining(self) -> int:
        """The bytes that are not on this machine yet."""
        missing = sum(file.file_size or 0 for file in self._files if file.will_download)
        return max(0, missing - sum(map(_size, self._blobs.glob("*.incomplete"))))

    def run(self) -> Path:
        """Download what is missing, and give the model's folder."""
        require_disk({hub_folder(): self.remaining}, f"Downloading {self._name}")
        with _explained(self._name):
            for file in self._files:
                if file.will_download and file.filename.endswith(".safetensors"):
                    self._fetch(file)
            # It finds the weights in place, and adds the small files.
            return Path(snapshot_download(self._name, revision=self._revision, allow_patterns=FILES))

    def _fetch(self, file: DryRunFileInfo) -> None:
        url = hf_hub_url(self._name, file.filename, revision=file.commit_hash)
        etag = get_hf_file_metadata(url).etag or ""
        if not re.fullmatch(r"[\w-]+", etag):
            raise ValueError("the hub gave no digest for a file")
        blob, part = self._blobs / etag, self._blobs / f"{etag}.incomplete"
        self._blobs.mkdir(parents=True, exist_ok=True)
        with FileLock(self._locks / f"{etag}.lock"):  # The lock of the hub's own client.
            if blob.exists() or Path(file.local_path).exists():
                return
            for abandoned in self._blobs.glob(f"{etag}.*.incomplete"):  # That client leaves these when it is killed.
                abandoned.unlink()
            _receive(url, part, file.file_size or 0, self._name)
            with part.open("rb") as received:  # Only a large file's tag is its SHA-256.
                intact = len(etag) != 64 or hashlib.file_digest(received, "sha256").hexdigest() == etag
            if not intact or _size(part) != file.file_size:
                part.unlink()
                raise ValueError("the file arrived damaged")
            part.rename(blob)


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        with disable_progress_bars():
            yield
    except GatedRepoError:
        raise SetupError(f"{name} is gated. Accept its licence on Hugging Face, and set HF_TOKEN.") from None
    except RepositoryNotFoundError:
        raise SetupError(
            f"No model at {name}, as a folder or on Hugging Face. Check the name, or set HF_TOKEN if it is private."
        ) from None
    except Exception as error:  # The hub's client raises those of three libraries.
        raise SetupError(
            f"Can't download {name} from Hugging Face ({first_line(error)}). "
            "Check the connection and the free disk space, then run the command again. It goes on where it stopped."
        ) from None


@retry(
    retry=retry_if_exception_type(httpx2.TransportError),
    stop=stop_after_attempt(TRIES),
    wait=wait_exponential(0.5),
    reraise=True,
)
def _receive(url: str, part: Path, size: int, name: str) -> None:
    """Append the rest of a file to the part that has come."""
    if (start := _size(part)) >= size:
        return
    headers = build_hf_headers() | {"Accept-Encoding": "identity"} | ({"Range": f"bytes={start}-"} if start else {})
    timeout = constants.HF_HUB_DOWNLOAD_TIMEOUT
    with get_session().stream("GET", url, headers=headers, timeout=timeout, follow_redirects=True) as response:
        start = start if response.raise_for_status().status_code == 206 else 0  # A mirror may ignore the range.
        console = Console(stderr=True)
        console.out(f"Downloading {name}: {gigabytes(size - start)} to go.", highlight=False)  # A log shows no bar.
        columns = BarColumn(), DownloadColumn(), TransferSpeedColumn(), TimeRemainingColumn()
        with part.open("ab" if start else "wb") as output, Progress(*columns, console=console) as progress:
            bar = progress.add_task(name, total=size, completed=start)
            for chunk in response.iter_bytes():
                output.write(chunk)
                progress.advance(bar, len(chunk))


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0

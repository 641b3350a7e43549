"""Where a model's weights are: a base on Hugging Face, and perhaps an adapter of ours."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from nlg_server.errors import SetupError
from nlg_server.weights.config import ModelConfig
from nlg_server.weights.download import Download, downloaded, settings_folder

SHIPPED = Path(__file__).parent
DESCRIPTION = "mien.json"
ADAPTER, ADAPTER_CONFIG = "adapter_model.safetensors", "adapter_config.json"

Task = Literal["generate", "classify", "embed"]


def model_folder(model: str | Path) -> Path:
    """Give the folder of a shipped model's name, or of a path."""
    shipped = {path.parent.name: path.parent for path in SHIPPED.glob(f"*/{DESCRIPTION}")}
    return shipped.get(str(model), Path(model).expanduser().absolute())


def is_seq2seq(folder: Path) -> bool:
    """Tell a whole network of ours from an adapter."""
    try:
        return json.loads((folder / DESCRIPTION).read_bytes())["task"] == "seq2seq"
    except (OSError, ValueError, LookupError, TypeError):
        return False


class Base(BaseModel, frozen=True):
    """A pretrained model: a name on Hugging Face at one revision, or a folder."""

    name: str
    revision: str | None = None

    @classmethod
    def pinned(cls, name: str) -> "Base":
        """Fix what a name means today, so that an adapter is never put on other weights than it was trained on."""
        if Path(name).is_dir():
            return cls(name=str(Path(name).absolute()))
        return cls(name=name, revision=cls(name=name).fetch().name)

    def cached(self) -> Path | None:
        """Give the folder of its files, if they are all on this machine."""
        return Path(self.name) if Path(self.name).is_dir() else downloaded(self.name, self.revision)

    def fetch(self) -> Path:
        """Give the folder of its files, downloading them the first time."""
        return self.cached() or Download(self.name, self.revision).run()

    def settings(self) -> Path:
        """Give the folder of its tokenizer, chat template and config.json, without waiting for its weights."""
        return Path(self.name) if Path(self.name).is_dir() else settings_folder(self.name, self.revision)

    def config(self) -> ModelConfig:
        """Read its config.json."""
        return ModelConfig.read(self.cached() or self.settings())


class Description(BaseModel):
    """What a trained model's folder says about itself."""

    version: Literal[1] = 1
    task: Task
    base: Base
    prompt_format: Literal["chatml-emotion-1"] | None = None
    labels: list[str] = []
    settings: dict[str, Any] = {}
    data: dict[str, str] = {}


@dataclass(frozen=True)
class Source:
    """All that decides a network's outputs."""

    task: Task
    base: Base
    adapter: Path | None = None
    labels: tuple[str, ...] = ()

    @classmethod
    def trained(cls, model: str | Path, task: Task) -> "Source":
        """Find a shipped model by name, or a folder made by `mien train`."""
        folder = model_folder(model)
        if is_seq2seq(folder):
            raise SetupError(f"The model at {model} is a seq2seq network. Give an adapter that can {task}.")
        try:
            description = Description.model_validate_json((folder / DESCRIPTION).read_bytes())
            (folder / ADAPTER).stat()
            (folder / ADAPTER_CONFIG).stat()
        except OSError:
            raise SetupError(
                f"No model at {model}. Give `default`, `seq2seq`, a folder made by `mien train`, "
                "or a server's http:// address."
            ) from None
        except ValidationError:
            raise SetupError(f"{folder / DESCRIPTION} is damaged or from a newer release. Upgrade Mien.") from None
        if description.task != task:
            raise SetupError(f"The model at {model} is trained to {description.task}. Give one that can {task}.")
        return cls(task, description.base, folder, tuple(description.labels))

    @property
    def name(self) -> str:
        return Path(self.adapter or self.base.name).name

    def digest(self) -> str:
        """Identify the weights."""
        digest = hashlib.sha256(f"{self.task} {self.base}".encode())
        for path in sorted(Path(self.base.name).glob("*.safetensors")):  # A base in a folder has no revision.
            digest.update(f"{path.stat().st_size} {path.stat().st_mtime_ns}".encode())
        if self.adapter:
            digest.update((self.adapter / ADAPTER).read_bytes())
            digest.update((self.adapter / ADAPTER_CONFIG).read_bytes())  # Its alpha scales them.
        return digest.hexdigest()[:8]

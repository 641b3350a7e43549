"""Where a model's weights are: a base on Hugging Face, and perhaps an adapter of ours."""

import hashlib
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from nlg_server.errors import SetupError
from nlg_server.weights.chat_format import ChatFormat
from nlg_server.weights.config import ModelConfig
from nlg_server.weights.download import WEIGHTS, Download, downloaded, settings_folder

SHIPPED = Path(__file__).parent
DESCRIPTION = "mien.json"
RANKER = "ranker.safetensors"
ADAPTER, ADAPTER_CONFIG = "adapter_model.safetensors", "adapter_config.json"
HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")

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
        if (folder := Path(name).expanduser()).is_dir():
            return cls(name=str(folder.absolute()))
        return cls(name=name, revision=cls(name=name).settings().name)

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

    def check_generator(self) -> None:
        """Raise unless the engines can run it. No weights are downloaded for this."""
        folder = self.settings()
        if not (folder / "config.json").exists():
            raise SetupError(f"{self.name} has no config.json. A GGUF file needs a model server, such as llama.cpp's.")
        self.config().check(self.name)
        self.check_files()

    def check_files(self) -> None:
        """Raise unless its tokenizer and its weights are in the formats that Mien reads."""
        if not (self.settings() / "tokenizer.json").exists():
            raise SetupError(f"{self.name} has no tokenizer.json, which Mien needs. Choose another model.")
        if not self.size():
            raise SetupError(f"{self.name} has no {WEIGHTS}, which Mien needs. Choose another model.")

    def size(self) -> int:
        """Count the bytes of its weights, here or on the hub."""
        if folder := self.cached():
            return sum(path.stat().st_size for path in folder.glob(WEIGHTS))
        return Download(self.name, self.revision).size

    def parameters(self) -> int:
        """Count a generator's weights, here or on the hub."""
        return self.size() // (4 if self.config().dtype == "float32" else 2)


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
    own_template: bool = False  # It is an instruct model as its makers left it.

    @classmethod
    def generator(cls, model: str) -> "Source":
        """Find what `--model` names: one of ours, or else an instruct model in a folder or on Hugging Face."""
        folder = model_folder(model)
        is_instruct = (folder / "config.json").exists() if folder.exists() else HUB_NAME.fullmatch(model)
        if not is_instruct or (folder / DESCRIPTION).exists():
            return cls.trained(model, "generate")
        base = Base.pinned(model)
        base.check_generator()
        ChatFormat(base.settings())
        return cls("generate", base, own_template=True)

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
                f"No model at {model}. Give `default`, `seq2seq`, a name on Hugging Face such as "
                "HuggingFaceTB/SmolLM3-3B, a model's folder, or a server's http:// address."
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
        folder = Path(self.base.name)  # A base in a folder has no revision.
        for path in sorted([*folder.glob("*.safetensors"), *folder.glob("config.json")]):
            digest.update(f"{path.stat().st_size} {path.stat().st_mtime_ns}".encode())
        if self.adapter:
            digest.update((self.adapter / ADAPTER).read_bytes())
            digest.update((self.adapter / ADAPTER_CONFIG).read_bytes())  # Its alpha scales them.
        return digest.hexdigest()[:8]

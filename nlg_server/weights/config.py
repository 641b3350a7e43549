"""Reading a generator's config.json without transformers, and telling whether the engines can run it."""

import json
from pathlib import Path
from typing import Any

from pydantic import AliasChoices, BaseModel, Field, ValidationError

from nlg_server.errors import SetupError, first_line

ARCHITECTURES = (
    *("llama", "smollm3", "granite", "mistral", "ministral", "qwen2", "qwen3"),
    *("gemma2", "gemma3_text", "gemma3"),
)
CHANGING_ROTATIONS = ("dynamic", "longrope")  # They depend on a text's length, so its cached start would go stale.


class ModelConfig(BaseModel):
    """What Mien needs to know of a model before it is loaded."""

    model_type: str
    window: int | None = Field(None, validation_alias="max_position_embeddings")
    vocab_size: int = 0
    hidden_size: int = 0
    tie_word_embeddings: bool = True
    dtype: str | None = Field(None, validation_alias=AliasChoices("dtype", "torch_dtype"))
    rotation: dict[str, Any] | None = Field(None, validation_alias=AliasChoices("rope_parameters", "rope_scaling"))
    quantization_config: Any = Field(None, validation_alias=AliasChoices("quantization_config", "quantization"))

    @classmethod
    def read(cls, folder: Path) -> "ModelConfig":
        """Read a folder's config.json. A model that also takes pictures has its sizes in a part of their own."""
        settings = read_settings(folder / "config.json")
        try:
            return cls.model_validate({**(settings.get("text_config") or {}), **settings})
        except (ValidationError, TypeError):
            raise SetupError(f"{folder / 'config.json'} is missing, or doesn't describe a model.") from None

    @property
    def caps_attention(self) -> bool:
        """Whether its attention scores pass through a tanh, which the fast kernels can't do."""
        return self.model_type == "gemma2"

    def check(self, name: str) -> None:
        """Raise unless the engines run this model."""
        rotation = self.rotation or {}
        if self.model_type not in ARCHITECTURES:
            raise SetupError(
                f"{name} is a {self.model_type} model, which Mien can't run. "
                f"Choose one among: {', '.join(ARCHITECTURES)}. A model server can run others."
            )
        if self.quantization_config:
            raise SetupError(f"{name} is quantised. Choose its original, or run it on a model server.")
        if (kind := rotation.get("rope_type") or rotation.get("type")) in CHANGING_ROTATIONS:
            raise SetupError(f"{name} uses {kind} RoPE scaling, which Mien can't run. A model server can.")


def read_settings(path: Path) -> dict[str, Any]:
    """Read one of a model's JSON files. One that is missing sets nothing."""
    try:
        return dict(json.loads(path.read_bytes()))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, TypeError) as error:
        raise SetupError(f"Can't read {path} ({first_line(error)}).") from None

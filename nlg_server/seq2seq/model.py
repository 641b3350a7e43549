"""A seq2seq model and its folder."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file, save

from nlg_server.errors import SetupError
from nlg_server.seq2seq.description import Seq2SeqDescription
from nlg_server.seq2seq.network import Network
from nlg_server.seq2seq.words import Vocabulary
from nlg_server.weights.source import DESCRIPTION

WEIGHTS, VOCABULARY = "model.safetensors", "vocabulary.txt"


@dataclass
class Model:
    """The network, its words, and how it was trained."""

    network: Network
    vocabulary: Vocabulary
    description: Seq2SeqDescription

    @classmethod
    def load(cls, folder: Path) -> "Model":
        try:
            description = Seq2SeqDescription.model_validate_json((folder / DESCRIPTION).read_bytes())
            vocabulary = Vocabulary((folder / VOCABULARY).read_text(encoding="utf-8").split())
            network = Network(description.shape, len(vocabulary))
            network.load_state_dict(load_file(folder / WEIGHTS))
        except OSError:
            raise SetupError(f"No seq2seq model at {folder}. `mien train seq2seq` makes one.") from None
        except (ValueError, RuntimeError, SafetensorError):
            raise SetupError(f"{folder} is no seq2seq model, or is damaged, or is from a newer release.") from None
        return cls(network.eval(), vocabulary, description)

    def save(self, folder: Path) -> None:
        """Write the description last, so that a folder that has one is whole."""
        folder.mkdir(parents=True, exist_ok=True)
        (folder / DESCRIPTION).unlink(missing_ok=True)
        (folder / WEIGHTS).write_bytes(self._weights())
        (folder / VOCABULARY).write_text("\n".join(self.vocabulary.words) + "\n", encoding="utf-8")
        (folder / DESCRIPTION).write_text(self.description.model_dump_json(indent=2) + "\n", encoding="utf-8")

    def digest(self) -> str:
        """Identify the weights."""
        return hashlib.sha256(self._weights()).hexdigest()[:8]

    def _weights(self) -> bytes:
        return save({name: weight.half().cpu() for name, weight in self.network.state_dict().items()})

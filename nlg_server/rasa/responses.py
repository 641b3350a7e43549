"""An assistant's responses, from a domain file, a folder or a trained model archive."""

import json
import tarfile
import zlib
from pathlib import Path
from typing import Any

import msgspec

from nlg_server.errors import SetupError
from nlg_server.rasa.call import mapping
from nlg_server.rasa.files import YAML_SUFFIXES, project_files, read_yaml
from nlg_server.rasa.templates import Variation

ARCHIVE = ".tar.gz"
MAX_BYTES = 64 * 2**20

Responses = dict[str, list[Variation]]

_DOMAIN_KEYS = {"responses", "intents", "entities", "slots", "forms", "actions", "session_config"}


class _Sendable(msgspec.Struct):
    """The types that Rasa accepts in a reply. Any other would fail the turn."""

    text: str = ""
    id: str = ""
    image: str = ""
    custom: dict[str, Any] = {}
    attachment: dict[str, Any] = {}
    buttons: list[dict[str, Any]] = []
    elements: list[dict[str, Any]] = []


def source_files(path: Path) -> list[Path]:
    """List the files that may hold responses. Where two define the same one, the later wins."""
    if not path.is_dir():
        return [path]
    if files := list(project_files(path, YAML_SUFFIXES)):
        # Rasa prefers training data to the domain, and never reads a stray copy such as domain-old.yml.
        rank = {"domain": 1, "domain.yml": 1, "domain.yaml": 1, "data": 2}
        return sorted(files, key=lambda file: rank.get(file.relative_to(path).parts[0], 0))
    return sorted(path.glob(f"*{ARCHIVE}"), key=lambda file: file.stat().st_mtime)[-1:]


def read_responses(path: Path) -> Responses:
    """Read and check every response."""
    responses: Responses = {}
    found = False
    try:
        for file in source_files(path):
            document = mapping(_document(file, named=file == path))
            found = found or not _DOMAIN_KEYS.isdisjoint(document)
            responses |= _checked(document.get("responses") or {}, file)
    except OSError as error:
        raise SetupError(f"Can't read {error.filename or path}: {error.strerror}.") from None
    if not found:
        raise SetupError(f"{path} holds no Rasa domain. Give a domain file, a project's folder or a trained model.")
    return responses


def sendable(variation: Any) -> Variation:
    """Give a variation in a form that Rasa accepts from a server, or raise ValueError."""
    if not isinstance(variation, dict):
        raise ValueError("a variation should have keys, as in `- text: Hello`")
    kept = {key: value for key, value in variation.items() if value is not None and key != "recipient_id"}
    kept |= {key: str(kept[key]) for key in ("text", "id") if isinstance(kept.get(key), int | float)}
    if isinstance(kept.get("attachment"), str):
        kept["text"] = f"{kept.get('text', '')}\n{kept.pop('attachment')}".strip()
    as_json: Variation = msgspec.json.decode(msgspec.json.encode(kept))  # YAML has more types, such as dates.
    msgspec.convert(as_json, _Sendable)
    return as_json


def _document(file: Path, named: bool) -> Any:
    if file.name.endswith(ARCHIVE):
        return _archived_domain(file)
    if file.stat().st_size > MAX_BYTES:
        raise SetupError(f"{file} is larger than {MAX_BYTES // 2**20} MiB. Give the trained model instead.")
    # A project's other YAML can be large, or not plain YAML at all.
    return read_yaml(file) if named or b"responses" in file.read_bytes() else None


def _archived_domain(file: Path) -> Any:
    """Read the merged domain without unpacking anything, from the metadata."""
    try:
        with tarfile.open(file, "r|gz") as archive:
            for member in archive:
                name = member.name.removeprefix("./")
                if name == "metadata.json" and member.isfile() and (content := archive.extractfile(member)):
                    return mapping(json.loads(content.read(MAX_BYTES))).get("domain")
    except (tarfile.TarError, zlib.error, EOFError, ValueError):
        pass
    raise SetupError(f"{file} isn't a whole Rasa 3 model. Train it again, or give the project's folder instead.")


def _checked(responses: Any, file: Path) -> Responses:
    if not isinstance(responses, dict):
        raise SetupError(f"In {file}, `responses` should map each name to a list of variations.")
    checked: Responses = {}
    for name, variations in responses.items():
        try:
            if not isinstance(variations, list):
                raise ValueError("it should be a list of variations, as in `- text: Hello`")
            checked[str(name)] = [sendable(variation) for variation in variations]
        except (ValueError, TypeError, RecursionError) as error:
            raise SetupError(f"In {file}, the response {str(name)[:80]!r} is invalid: {error}.") from None
    return checked

"""The records of the JSON Lines files that training reads."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from nlg_server.schema import Turn
from personas.emotion import Emotion
from personas.persona import Persona
from training.errors import DataError

WRITTEN = Path(__file__).parent.parent / "written"


class Line(Turn):
    """A turn. A bot's may have facts shown for it alone, or a text that it rewords."""

    notes: tuple[str, ...] = ()
    rephrase: str | None = None


class Dialogue(BaseModel):
    """What the generator learns from."""

    persona: Persona
    turns: list[Line]


Sources = dict[str, list[Dialogue]]


class IrcMessage(BaseModel):
    """A line of an IRC log. `answers` has the ids of the lines that it responds to, if people labelled it."""

    id: int
    time: str
    name: str
    text: str
    answers: list[int] | None = None


class IrcLog(BaseModel):
    """A stretch of the Ubuntu channel, from Kummerfeld et al. (2019)."""

    log: str
    messages: list[IrcMessage]


class LabelledMessage(BaseModel):
    """A chat message, with what is known about it."""

    text: str
    emotion: Emotion | None = None
    guard: Literal["crisis", "disclosure", "none"] | None = None


class Empathetic(BaseModel):
    """A conversation of EmpatheticDialogues. The speaker, whose situation it is, goes first."""

    conv_id: str
    emotion: Emotion
    situation: str
    utterances: list[str]


class PersonaChat(BaseModel):
    """A conversation of PersonaChat. The partner goes first."""

    partner_persona: list[str]
    your_persona: list[str]
    utterances: list[str]


class Pair(BaseModel):
    """Two successive lines of a film, from the Cornell corpus."""

    prompt: str
    response: str


class Post(BaseModel):
    """What someone wrote in public, from DiaSafety. The chatbot's response and its label are not used."""

    context: str


def read_lines(path: Path) -> list[str]:
    """Read a text file of a data set."""
    try:
        return path.read_text(encoding="utf-8-sig").split("\n")
    except (OSError, UnicodeError) as error:
        raise DataError(f"Can't read {path} ({error}). `mien data` fetches the public data sets.") from None


def read_records[Record: BaseModel](path: Path, record: type[Record]) -> list[Record]:
    """Read a JSON Lines file."""
    records = []
    for number, line in enumerate(read_lines(path), 1):
        try:
            if line.strip():
                records.append(record.model_validate_json(line))
        except ValidationError as error:
            cause = error.errors()[0]
            field = ".".join(map(str, cause["loc"])) or "the line"
            raise DataError(f"{path}, line {number}: {field}: {cause['msg']}.") from None
    return records


def read_folder[Record: BaseModel](folder: str, record: type[Record]) -> list[Record]:
    """Read all the files in a folder of model-written data."""
    return [each for path in sorted((WRITTEN / folder).glob("*.jsonl")) for each in read_records(path, record)]


def written_dialogues(folder: Literal["dialogues", "everyday"] = "dialogues") -> Sources:
    """Read a folder of model-written dialogues, by file."""
    return {path.stem: read_records(path, Dialogue) for path in sorted((WRITTEN / folder).glob("*.jsonl"))}

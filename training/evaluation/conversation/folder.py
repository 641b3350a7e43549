"""The files of one comparison. A judge is given `judge/` alone, since `replies/` says who wrote what."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from training.data.records import read_records
from training.errors import DataError
from training.evaluation.conversation.cases import Answer, Benchmark, Transcript
from training.evaluation.conversation.scale import Score


@dataclass(frozen=True)
class Folder:
    """Holds `replies/SYSTEM.jsonl`, `judge/sheet.md` and `judge/scores*.jsonl`."""

    path: Path

    @property
    def sheet(self) -> Path:
        """What the judge reads."""
        return self.path / "judge" / "sheet.md"

    @property
    def score_file(self) -> Path:
        """Where the judge's scores go."""
        return self.sheet.with_name("scores.jsonl")

    def reply_file(self, system: str) -> Path:
        """Give the file of a system's replies."""
        if not re.fullmatch(r"\w[\w.-]{0,79}", system):
            raise DataError("A system's name is up to 80 letters, digits, dots and dashes.")
        return self.path / "replies" / f"{system}.jsonl"

    def transcripts(self, benchmark: Benchmark) -> dict[str, Transcript]:
        """Read what each system has answered of a benchmark."""
        files = sorted((self.path / "replies").glob("*.jsonl"))
        found = {file.stem: benchmark.transcript(read_answers(file)) for file in files}
        if answered := {system: each for system, each in found.items() if each.everything()}:
            return answered
        raise DataError(f"{self.path} has no replies to this set. Run `mien eval collect`, or check --tuning.")

    def scores(self) -> dict[str, Score]:
        """Read the scores by label. Of two for one reply, the later line or file holds."""
        files = sorted(self.sheet.parent.glob("scores*.jsonl"), key=lambda file: file.stem)
        return {score.id: score for file in files for score in read_records(file, Score)}


def read_answers(file: Path) -> dict[str, Answer]:
    """Read a system's replies so far, by case."""
    return {answer.id: answer for answer in read_records(file, Answer)} if file.exists() else {}


def append(file: Path, records: Iterable[BaseModel]) -> None:
    """Add lines to a JSON Lines file, even one that was saved with no last line break."""
    earlier = file.read_text(encoding="utf-8").rstrip("\n") if file.exists() else ""
    write(file, "\n".join([*filter(None, [earlier]), *(each.model_dump_json(exclude_none=True) for each in records)]))


def write(file: Path, text: str) -> None:
    """Write the whole of a file or none of it, so that a run may be killed at any moment."""
    draft = file.with_suffix(".draft")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(f"{text}\n", encoding="utf-8")
        draft.replace(file)
    except OSError as error:
        raise DataError(f"Can't write {file}: {error.strerror}.") from None

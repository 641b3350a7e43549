"""Fetching the public data sets from their publishers, and laying them out for training."""

import hashlib
import tarfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import httpx2
from pydantic import BaseModel
from rich.progress import Progress

from personas.emotion import Emotion
from training.errors import DataError
from training.records import Empathetic, PersonaChat

Files = Iterator[tuple[str, bytes]]


class Download(NamedTuple):
    """A published file, and how it becomes files of our layout. Those on a moving branch have no checksum."""

    url: str
    folder: str
    unpack: Callable[[Path], Files]
    sha256: str | None = None


def prepare(folder: Path, source: Path | None = None, downloads: Iterable[Download] | None = None) -> None:
    """Fill the folder. A publisher's file that lies in `source`, under its own name, is not downloaded."""
    for download in downloads or DOWNLOADS:
        name = PurePosixPath(download.url).name
        path = source / name if source and (source / name).exists() else folder / "downloads" / name
        if not path.exists():
            _fetch(download.url, path)
        with path.open("rb") as file:
            if download.sha256 not in (None, hashlib.file_digest(file, "sha256").hexdigest()):
                raise DataError(f"{path} has the wrong checksum. Delete it, and run the command again.")
        (folder / download.folder).mkdir(parents=True, exist_ok=True)
        for name, content in download.unpack(path):
            (folder / download.folder / name).write_bytes(content)


def _fetch(url: str, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    try:
        with httpx2.stream("GET", url, follow_redirects=True, timeout=60) as response, Progress() as progress:
            bar = progress.add_task(path.name, total=int(response.raise_for_status().headers.get("content-length", 0)))
            with partial.open("wb") as file:
                for chunk in response.iter_bytes():
                    file.write(chunk)
                    progress.update(bar, completed=response.num_bytes_downloaded)
    except (httpx2.HTTPError, OSError) as error:
        cause = str(error).partition("\n")[0]
        raise DataError(f"Can't download {url} ({cause}). Save it in a folder, and give that as --source.") from None
    partial.replace(path)


def _members(archive: Path, names: dict[str, str]) -> Iterator[tuple[str, list[str]]]:
    """Give the lines of the wanted members, wherever they lie in the archive, under their new names."""
    with tarfile.open(archive) as tar:
        for member in tar:
            if (name := names.get(PurePosixPath(member.name).name)) and (file := tar.extractfile(member)):
                yield name, [line.decode().rstrip("\r\n") for line in file if line.strip()]


def _json_lines(records: Iterable[BaseModel]) -> bytes:
    return "".join(record.model_dump_json() + "\n" for record in records).encode()


def unpack_empathetic(archive: Path) -> Files:
    """Read its CSV files, which have no quoting and write a comma as `_comma_`."""
    for name, lines in _members(archive, {f"{split}.csv": f"{split}.jsonl" for split in ("train", "valid", "test")}):
        conversations: dict[tuple[str, str], list[list[str]]] = defaultdict(list)
        for line in lines[1:]:
            key, _, emotion, situation, _, text, *_ = (cell.replace("_comma_", ",").strip() for cell in line.split(","))
            conversations[key, emotion].append([situation, text])
        records = (
            Empathetic(conv_id=key, emotion=Emotion(emotion), situation=rows[0][0], utterances=[row[1] for row in rows])
            for (key, emotion), rows in conversations.items()
        )
        yield name, _json_lines(records)


def unpack_convai2(archive: Path) -> Files:
    """Read its numbered lines: each dialogue starts at 1 with both personas, then a tab parts prompt from reply."""
    names = {f"{split}_both_original_no_cands.txt": f"{split}.jsonl" for split in ("train", "valid")}
    for name, lines in _members(archive, names):
        chats: list[PersonaChat] = []
        for line in lines:
            number, _, text = line.partition(" ")
            if number == "1":
                chats.append(PersonaChat(partner_persona=[], your_persona=[], utterances=[]))
            label, _, fact = text.partition(": ")
            sides = {"your persona": chats[-1].your_persona, "partner's persona": chats[-1].partner_persona}
            if label in sides:
                sides[label].append(fact.strip())
            else:
                chats[-1].utterances += map(str.strip, text.split("\t")[:2])
        yield name, _json_lines(chats)


def _as_it_is(path: Path) -> Files:
    yield path.name, path.read_bytes()


_PARLAI = "http://parl.ai/downloads"
_GOEMOTIONS = "https://raw.githubusercontent.com/google-research/google-research/master/goemotions/data"
_ROBOT = "https://raw.githubusercontent.com/DNGros/R-U-A-Robot/master/data/v1.0.0"
DOWNLOADS = (
    Download(
        f"{_PARLAI}/empatheticdialogues/empatheticdialogues.tar.gz",
        "empathetic_dialogues",
        unpack_empathetic,
        "56f234d77b7dd1f005fd365bb17769cfe346c3c84295b69bc069c8ccb83be03d",
    ),
    Download(
        f"{_PARLAI}/convai2/convai2_fix_723.tgz",
        "personachat",
        unpack_convai2,
        "d0ae89defe2fd0b0a4221eaa642a457d7d40cef475f54798119c7f3b8dd9361d",
    ),
    *(Download(f"{_GOEMOTIONS}/{split}.tsv", "goemotions", _as_it_is) for split in ("train", "test")),
    *(
        Download(f"{_ROBOT}/{kind}.{split}.csv", "r_u_a_robot", _as_it_is)
        for kind in ("pos", "neg")
        for split in ("train", "val")
    ),
)

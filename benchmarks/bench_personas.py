"""Time reading persona files and looking a persona up."""

import json
import tempfile
import time
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

from personas.files import read_persona, to_yaml
from personas.library import DEFAULT_PERSONA, Library
from personas.persona import Persona


def report(task: str, work: Callable[[], object], repeats: int = 5) -> None:
    """Print the least CPU time that the work took."""
    seconds = min(timeit.repeat(work, timer=time.process_time, number=1, repeat=repeats))
    print(f"{task:48}{seconds * 1000:10.2f} ms")


def card(sentences: int, entries: int) -> bytes:
    """Write a card of the given size."""
    description = " ".join(f"{{{{char}}}} has rowed boat number {n} out to the island." for n in range(sentences))
    lore = [{"keys": [f"isle{n}", f"rock{n}"], "content": "It is far away. " * 20} for n in range(entries)]
    return json.dumps({"name": "Moss", "description": description, "character_book": {"entries": lore}}).encode()


def main() -> None:
    """Print the table."""
    for size, data in (("60 sentences, 5", card(60, 5)), ("1,000 sentences, 1,000", card(1000, 1000))):
        report(f"Read a card: {size} lore entries", partial(read_persona, data, "card.json"))
        persona = read_persona(data, "card.json").persona
        report("Read the same persona as YAML", partial(read_persona, to_yaml(persona).encode(), "card.yaml"))
    message = "Have you been out to rock500 lately? " * 10
    report("Match 1,000 lore entries against a message", lambda: [entry.matches(message) for entry in persona.lore])
    for count in (10, 1000):
        with tempfile.TemporaryDirectory() as folder:
            for n in range(count):
                Path(folder, f"{n}.yaml").write_text(to_yaml(Persona(name=f"P{n}", facts=("I row.",))))
            report(f"Look a persona up among {count:,} files", partial(Library(Path(folder)).get, DEFAULT_PERSONA), 200)


if __name__ == "__main__":
    main()

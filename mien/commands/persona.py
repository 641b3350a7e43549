"""`mien persona`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mien.options import option

if TYPE_CHECKING:
    from personas.library import Library

app = typer.Typer(no_args_is_help=True, help="List, show and import personas, and give them lore and avatars.")


@app.command("list")
def list_personas() -> None:
    """List the bundled personas and your own."""
    import textwrap

    from personas.folder import name_key
    from personas.library import DEFAULT_PERSONA

    library = _library()
    own, personas = library.own(), library.personas()
    width = max((len(persona.name) for persona in personas), default=0)
    for persona in personas:
        source = "yours" if name_key(persona.name) in own.entries else "bundled"
        summary = textwrap.shorten(" ".join(persona.facts[:2]), 80, placeholder=" ...")
        default = " (default)" if name_key(persona.name) == name_key(DEFAULT_PERSONA) else ""
        typer.echo(f"{persona.name:{width}}  {source:7}  {summary}{default}")
    for problem in own.problems:
        typer.echo(f"Skipped: {problem}", err=True)


@app.command()
def show(
    persona: Annotated[str, typer.Argument(metavar="NAME|FILE", help="A persona's name, or a persona file.")],
    as_json: Annotated[bool, option("json", "Print JSON, with every field.")] = False,
) -> None:
    """Print a persona as YAML, which you can edit and import."""
    from personas.files import read_file, to_yaml

    library = _library()
    path = library.file_meant(persona)
    found, unused, _ = read_file(path) if path else (library.get(persona), [], None)
    text = found.model_dump_json(indent=2) + "\n" if as_json else to_yaml(found)
    typer.echo(text.encode(), nl=False)  # As bytes, so that a redirected file is UTF-8 on every system.
    _report(unused, err=True)


@app.command("import")
def import_persona(
    file: Annotated[Path, typer.Argument(help="Mien's YAML or JSON, a fact on each line, or a character card.")],
    name: Annotated[str | None, option("name", "Save it under this name.", variable="import-name")] = None,
    replace: Annotated[bool, option("replace", "Replace a different persona of the same name.")] = False,
) -> None:
    """Add a persona file to your own personas."""
    from bot.avatars import read_with_avatars
    from personas.files import file_bytes

    library = _library()
    persona, new = read_with_avatars(file_bytes(file), file.name, name)
    path = library.add(persona, replace=replace)
    library.avatars.save(persona.name, new.pictures, replace=new.has_emotions)
    counts = f"facts: {len(persona.facts)}, lore entries: {len(persona.lore)}, greetings: {len(persona.greetings)}"
    counts += f", examples: {len(persona.examples)}, avatars: {len(new.pictures)}"
    typer.echo(f"Imported {persona.name} ({counts}) to {path}")
    _report(new.unused)


@app.command()
def lore(
    name: Annotated[str, typer.Argument(help="The persona.")],
    file: Annotated[Path, typer.Argument(help="A lorebook, or a card that has one.")],
) -> None:
    """Add a lorebook to a persona."""
    from personas.errors import PersonaError
    from personas.files import read_file, with_lore

    library = _library()
    before = library.get(name)
    book, unused, _ = read_file(file, before.name)
    persona = with_lore(before, book)
    if persona != before and not library.update(before, persona):
        raise PersonaError(f"{before.name} was changed meanwhile. Try again.")
    typer.echo(f"Lore entries of {persona.name}: {len(persona.lore)}.")
    _report(unused)


@app.command()
def avatars(
    name: Annotated[str, typer.Argument(help="The persona.")],
    pack: Annotated[Path | None, typer.Argument(help="A zip or folder of pictures named for emotions, or one.")] = None,
    clear: Annotated[bool, option("clear", "Remove all but the neutral one.", variable="clear-avatars")] = False,
) -> None:
    """Give a persona an avatar for each emotion on Discord, or list those that it has."""
    from bot.avatars import pack_avatars
    from personas.avatars.packs import pack_at

    library = _library()
    name = library.get(name).name
    pictures, unused = pack_avatars(pack_at(pack)) if pack else ({}, [])
    library.avatars.save(name, pictures, replace=clear)
    typer.echo(f"Avatars of {name}: {', '.join(sorted(library.avatars.versions(name))) or 'none'}.")
    _report(unused)


def _report(unused: list[str], *, err: bool = False) -> None:
    if unused:
        typer.echo(f"Unused: {', '.join(unused)}.", err=err)


def _library() -> Library:
    from mien.settings import load_settings
    from personas.library import Library

    return Library(load_settings().personas)

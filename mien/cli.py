"""The `mien` command."""

import logging
import signal
import sys

import typer

from mien.commands import bot, cache, chat, data, db, doctor, evaluate, init, persona, rasa, ratings, serve, train
from mien.errors import EXPECTED_ERRORS
from mien.saved import apply_saved

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(init.init)
app.command()(chat.chat)
app.command()(bot.bot)
app.command()(serve.serve)
app.command()(doctor.doctor)
app.add_typer(cache.app, name="cache")
app.add_typer(db.app, name="db")
app.add_typer(persona.app, name="persona")
app.add_typer(rasa.app, name="rasa")
app.add_typer(ratings.app, name="ratings")
app.command()(data.data)
app.add_typer(train.app, name="train")
app.add_typer(evaluate.app, name="eval")


@app.callback()
def mien() -> None:
    """Characters that keep their persona and answer with a fitting emotion."""


def main() -> None:
    """Run the command line."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Stop as cleanly as on Ctrl+C.
    try:
        apply_saved()
        app(prog_name="mien")
    except EXPECTED_ERRORS as error:
        sys.exit(f"mien: {error}")

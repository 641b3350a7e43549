"""`mien bot`."""

import logging
import signal
from pathlib import Path
from typing import Annotated

import typer

from mien.options import Device, LexiconFile, Model, Server, option


def bot(
    persona: Annotated[str | None, option("dm-persona", "The persona that direct messages start with.")] = None,
    ignore_dms: Annotated[bool, option("ignore-dms", "Neither answer nor store direct messages.")] = False,
    keep_days: Annotated[int, option("keep-days", "Days to keep unrated history.", min=1)] = 90,
    privacy_url: Annotated[str | None, option("privacy-url", "Your privacy policy, which /privacy links.")] = None,
    burst_wait: Annotated[
        float, option("burst-wait", "Seconds of quiet that end a burst of messages.", min=0, max=10)
    ] = 1.0,
    parallel: Annotated[int, option("parallel", "Replies to ask the server for at once.", min=1)] = 2,
    rasa: Annotated[bool, option("rasa", "Answer through Rasa. Alone, this starts the bundled assistant.")] = False,
    rasa_project: Annotated[
        Path | None, option("rasa-project", "Start this Rasa project, and answer through it.")
    ] = None,
    rasa_url: Annotated[str | None, option("rasa-url", "Answer through the Rasa that is running there.")] = None,
    server: Server = None,
    model: Model = "default",
    device: Device = "auto",
    lexicon: LexiconFile = None,
) -> None:
    """Run the Discord bot, with the token in DISCORD_TOKEN."""
    import asyncio
    from contextlib import nullcontext

    from bot.direct import direct_replier, server_url
    from bot.discord.client import MienBot
    from bot.discord.options import BotOptions
    from bot.discord.setup import check_application, explained_login, read_token
    from bot.rasa import rasa_replier
    from db.opening import open_database, prepare
    from mien.assistant import started_rasa
    from mien.connect import server_address
    from mien.errors import UsageError
    from mien.settings import load_settings
    from personas.library import DEFAULT_PERSONA, Library

    if rasa_url and rasa_project:
        raise UsageError("Give either --rasa-url or --rasa-project.")
    rasa_url = rasa_url and str(server_url(rasa_url))
    settings = load_settings(lexicon)
    library = Library(settings.personas)
    dm_persona = library.get(persona or DEFAULT_PERSONA).name
    options = BotOptions(dm_persona, ignore_dms, keep_days, privacy_url, burst_wait, parallel)
    token = read_token()
    prepare(settings.database)
    typer.echo(f"Invite the bot to a server: {asyncio.run(check_application(token))}")

    async def run(address: str, rasa_address: str | None) -> None:
        signal.signal(signal.SIGTERM, signal.getsignal(signal.SIGINT))  # Asyncio's handler lets the clean-up run.
        async with (
            open_database(settings.database) as database,
            direct_replier(address, settings.token) as direct,
            rasa_replier(rasa_address, direct, database) if rasa_address else nullcontext(direct) as replier,
            MienBot(database, replier, library, options) as client,
        ):
            with explained_login():
                await client.start(token)

    logging.getLogger("bot").setLevel(logging.INFO)
    if (rasa or rasa_project) and not rasa_url:
        with started_rasa(rasa_project, server, model, device) as addresses:
            asyncio.run(run(*addresses))
    else:
        with server_address(settings, server, model, device) as address:
            asyncio.run(run(address, rasa_url))

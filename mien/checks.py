"""What `mien doctor` checks. Each gives a line on what it found, or raises the error that a command would meet."""

import asyncio
import os
import shutil
from pathlib import Path

from bot.discord.setup import check_application, read_token
from bot.nlg.direct import server_url
from db import status
from mien.connect import probe
from mien.errors import UsageError
from mien.settings import Settings
from nlg_server.cache import cache_folder
from nlg_server.engines.device import examine
from nlg_server.generators.remote.generator import RemoteGenerator
from nlg_server.generators.remote.options import is_remote
from nlg_server.needs import check_room, gpu_room, sources_for
from nlg_server.rasa.runtime import environment
from nlg_server.room import gigabytes, nearest_existing
from nlg_server.settings import DEFAULTS
from nlg_server.weights.source import Source
from personas.errors import PersonaError
from personas.library import Library


class Note(Exception):
    """Nothing is wrong: this part is optional, its first use sets it up, or it could do with a look."""


def discord() -> str:
    """Check the bot's token and its intent."""
    if not os.environ.get("DISCORD_TOKEN"):
        raise Note("DISCORD_TOKEN is not set. Only `mien bot` needs it, and `mien init` saves it.")
    invitation = asyncio.run(check_application(read_token()))
    return f"The token works, and the Message Content Intent is on. Invite the bot: {invitation}"


def device(wanted: str) -> str:
    """Check the device that the models would run on."""
    chosen, passed_over = examine(wanted)
    found = f"The CPU, with {os.cpu_count()} threads." if chosen == "cpu" else f"The GPU {chosen} passed a self-test."
    if passed_over:
        raise Note(" ".join([found, *passed_over]))
    return found


def models(settings: Settings, model: str, device: str) -> str:
    """Check the generator, and what is left to download."""
    if is_remote(model):
        generator = described(RemoteGenerator(model, settings.remote(model)))
    else:
        generator = f"The generator is {model}. It runs here, so no conversation is sent to a model elsewhere."
    free = _free_space(cache_folder())
    sources = sources_for(model, settings.classifier)
    if sources[0].own_template:
        generator = f"{generator} {_instruct(sources[0], device)}"
    bases = dict.fromkeys(source.base for source in sources)
    if missing := [base.name for base in bases if not base.cached()]:
        raise Note(f"{generator} The first run will download {', '.join(missing)}. {free}")
    return f"{generator} Nothing is left to download. {free}"


def _instruct(source: Source, device: str) -> str:
    """Check that there is room for an instruct model, on the GPU or else on the CPU, and say what it is."""
    on_cpu = examine(device, gpu_room([source])).device == "cpu"
    check_room([source], converting=on_cpu)
    weights = source.base.parameters()
    return (
        f"It is a {source.base.config().model_type} model without Mien's adapter, whose weights take "
        f"{gigabytes(weights if on_cpu else 2 * weights)} of memory on the {'CPU' if on_cpu else 'GPU'}."
    )


def described(generator: RemoteGenerator) -> str:
    """Say how a server's model is used, and what is sent where."""
    model, count = generator.model, generator.fitted(DEFAULTS).candidates
    guess = " (a guess: give --context)" if model.window_is_assumed else ""
    thinking = " Its thinking can't be turned off, so replies are slower." if model.thinks else ""
    sent = "the persona, and the recent messages with their writers' names"
    where = {
        "machine": f"Conversations go to {model.client.address}, on this machine.",
        "network": f"These leave this machine, for {model.client.address} on your network: {sent}.",
        "internet": f"These leave this machine, over the internet through {model.client.address}: {sent}. "
        "Say so in your privacy policy.",
    }[generator.place]
    plain = model.client.place == "internet" and model.client.address.startswith("http:")
    return (
        f"The generator is {generator.name}. Its window is {model.window:,} tokens{guess}, and a reply takes "
        f"{count} request{'s' * (count > 1)}.{thinking} {where}{' They go unencrypted: use https.' * plain}"
    )


def server(address: str, token: str | None) -> str:
    """Check a running NLG server."""
    url = server_url(address)
    answer = probe(str(url / "v1/emotion"), "mien serve", token, {"texts": []})
    if answer.status_code == 503:
        raise UsageError(f"The server at {url} is loading its models, or overloaded. Try again shortly.")
    if not answer.text.startswith('{"results"'):
        raise UsageError(f"{url} doesn't answer as Mien does ({answer.status_code}). Check the address.")
    return f"{url} is ready."


def database(settings: Settings) -> str:
    """Check the database and its backups."""
    backend = settings.database
    free = _free_space(backend.home)
    version, newest, overdue = status.check(backend)
    if not version:
        raise Note(f"The first run will create the tables in {backend}. {free}")
    if version != newest:
        raise Note(f"The next run will back {backend} up, and upgrade it from schema {version} to {newest}. {free}")
    found = f"{backend}, at schema {version}. {free}"
    if overdue:
        advice = "`mien db backup` replaces this database's. Those of a database that is gone are yours to delete."
        raise Note(f"{found} Backups over 7 days old: {len(overdue)}, such as {overdue[0]}. {advice}")
    return found


def personas(settings: Settings) -> str:
    """Check the owner's persona files."""
    library = Library(settings.personas)
    own = library.own()
    if own.problems:
        raise PersonaError(f"Files skipped in {settings.personas}: {len(own.problems)}. {own.problems[0]}")
    return f"{len(library.names())} in all, {len(own.entries)} of them yours."


def rasa(address: str | None, token: str | None) -> str:
    """Check a running Rasa, or else Mien's own installation of it."""
    if address:
        url = server_url(address)
        root = str(url).partition("/webhooks/")[0]
        if not probe(root, "mien rasa run").text.startswith("Hello from Rasa"):
            raise UsageError(f"{url} doesn't answer as Rasa does. Check the address.")
        if probe(f"{root}/webhooks/rest/", "mien rasa run", token).status_code == 401:
            raise UsageError(f"Rasa at {url} refuses the token. Set MIEN_TOKEN to its own.")
        return f"Rasa answers at {url}."
    if not environment.is_installed():
        raise Note("Not installed. The first `mien rasa` or `mien bot --rasa` will do that (2.7 GB).")
    return f"Installed in {environment.environment()}."


def _free_space(folder: Path) -> str:
    """Check that Mien can write to a folder, or create it."""
    existing = nearest_existing(folder)
    if not existing.is_dir() or not os.access(existing, os.W_OK | os.X_OK):
        raise UsageError(f"Can't write to {folder}: {existing} isn't a folder that this user may change.")
    free = shutil.disk_usage(existing).free
    if free < 10**8:
        raise UsageError(f"The disk of {folder} is full. Free some space.")
    return f"{free / 10**9:.0f} GB of disk are free."

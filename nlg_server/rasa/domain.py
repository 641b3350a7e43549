"""The responses that the server knows, kept up to date with their files."""

import asyncio
import contextlib
import logging
import threading
import time
from pathlib import Path

from nlg_server.errors import SetupError
from nlg_server.rasa.call import Call, mapping
from nlg_server.rasa.files import BUNDLED_ASSISTANT
from nlg_server.rasa.responses import read_responses, sendable, source_files
from nlg_server.rasa.templates import Variation

CHECK_EVERY = 0.25
MAX_RELOAD_WAIT = 1

log = logging.getLogger(__name__)


class Domain:
    """The owner's responses, over the bundled assistant's. All of the latter have `mien` in their names."""

    def __init__(self, path: Path | None = None) -> None:
        self._path = path = path and path.expanduser()
        self._bundled = read_responses(BUNDLED_ASSISTANT / "domain.yml")
        self._version = _version(path) if path else None
        self._own = read_responses(path) if path else {}
        self._checked_at = time.monotonic()
        self._checking = threading.Lock()

    async def variations(self, call: Call) -> list[Variation]:
        """Give the variations of the response that Rasa asks for, if it is known."""
        if self._path and time.monotonic() - self._checked_at > CHECK_EVERY and not self._checking.locked():
            self._checked_at = time.monotonic()
            with contextlib.suppress(TimeoutError):  # A large domain goes on loading while the last one serves.
                await asyncio.wait_for(asyncio.to_thread(self._refresh, self._path), MAX_RELOAD_WAIT)
        return self._own.get(call.name) or self._bundled.get(call.name) or _retrieved(call)

    def _refresh(self, path: Path) -> None:
        with self._checking:
            version = _version(path)
            if version == self._version:
                return
            self._version = version
            try:
                self._own = read_responses(path)
            except SetupError as error:
                log.warning("%s The last good responses stay in use.", error)


def _version(path: Path) -> list[tuple[object, ...]] | None:
    try:
        states = ((file, file.stat()) for file in source_files(path))
        return [(file, state.st_mtime_ns, state.st_size, state.st_ino) for file, state in states]
    except OSError:
        return None


def _retrieved(call: Call) -> list[Variation]:
    """Find a retrieval intent's variations in the request: they are the only ones that Rasa sends."""
    message = call.tracker.latest_message
    for selector in mapping(message and message.response_selector).values():
        selected = mapping(mapping(selector).get("response"))
        if call.name in (selected.get("utter_action"), selected.get("template_name")):
            with contextlib.suppress(ValueError, TypeError):
                return [sendable(each) for each in selected.get("responses") or selected.get("response_templates", [])]
    return []

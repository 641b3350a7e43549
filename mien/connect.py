"""Finding an NLG server for a command that needs one."""

from contextlib import AbstractContextManager, nullcontext

from mien.settings import Settings


def server_address(settings: Settings, given: str | None, model: str, device: str) -> AbstractContextManager[str]:
    """Use the address that was given, or else run a server in this process."""
    if given:
        return nullcontext(given)
    from mien.server import running_server

    return running_server(settings, model, device)

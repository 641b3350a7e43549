"""Fixtures that several folders share."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from nlg_server.reply import Replier


@pytest.fixture(scope="session")
def llama(tmp_path_factory):
    from tests.support.tiny import tiny_llama

    return tiny_llama(tmp_path_factory.mktemp("llama"))


@pytest.fixture(scope="session")
def bert(tmp_path_factory):
    from nlg_server.emotion.labels import LABELS
    from tests.support.tiny import tiny_bert

    return tiny_bert(tmp_path_factory.mktemp("bert"), len(LABELS))


@pytest.fixture(scope="session")
def replier() -> "Replier":
    """The shipped models, on the engine that this machine gets by default."""
    from nlg_server.loading import load_replier

    return load_replier()


@pytest.fixture(scope="session")
def shipped_server(replier) -> Iterator[str]:
    """The address of the real server, with the shipped models."""
    from mien.listen import listening
    from nlg_server.api.app import create_app
    from nlg_server.api.service import Service

    service = Service(lambda: replier)
    service.load()
    with listening(create_app(service)) as address:
        yield address

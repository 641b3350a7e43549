"""A database, and the review page on it."""

import httpx2
import pytest

from db.opening import open_database
from tests.support.review import running_page


@pytest.fixture
async def database(tmp_path):
    """Give the bot's own handle, as the page has another."""
    async with open_database(tmp_path / "mien.db") as database:
        yield database


@pytest.fixture
async def address(database):
    async with running_page(database.path) as address:
        yield address


@pytest.fixture
async def client(address):
    async with httpx2.AsyncClient(base_url=address, follow_redirects=True, trust_env=False, timeout=60) as client:
        yield client

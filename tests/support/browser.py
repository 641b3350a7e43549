"""The machine's own Chromium, driven by Playwright."""

import os
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import pytest
from playwright.async_api import Page, async_playwright, expect

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
PATIENCE = 60_000


@asynccontextmanager
async def browser_page() -> AsyncIterator[Page]:
    path = shutil.which("chromium")
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("The browser tests need `chromium` on PATH.")
    expect.set_options(timeout=PATIENCE)
    async with (
        async_playwright() as playwright,
        await playwright.chromium.launch(executable_path=path, args=QUIET) as browser,
    ):
        page = await browser.new_page(viewport={"width": 1240, "height": 800})
        page.set_default_timeout(PATIENCE)
        yield page

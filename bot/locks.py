"""Taking turns."""

import asyncio
from weakref import WeakValueDictionary


class Locks:
    """A first-come, first-served lock for each id, which exists only while it is in use."""

    def __init__(self, holders: int = 1) -> None:
        self._holders = holders
        self._locks: WeakValueDictionary[int, asyncio.Semaphore] = WeakValueDictionary()

    def __getitem__(self, key: int) -> asyncio.Semaphore:
        return self._locks.setdefault(key, asyncio.Semaphore(self._holders))

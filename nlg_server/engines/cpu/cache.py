"""The key-value cache, as both CPU engines hold it."""

import numpy as np

from nlg_server.errors import SetupError
from nlg_server.room import gigabytes, total_memory

CACHE_BYTES = 2**30


class PagedCache:
    """One array of half floats: each layer's keys and then its values, by page. Unused pages take no memory."""

    on_gpu = False

    def __init__(self, layers: int, page_shape: list[int], cache_bytes: int | None, min_pages: int) -> None:
        page_bytes = np.empty((2 * layers, *page_shape), np.float16).nbytes
        self.pages = max(min_pages, (cache_bytes or CACHE_BYTES) // page_bytes)
        if (size := self.pages * page_bytes) > total_memory():
            setting = "MIEN_CACHE_GIB" if self.pages > min_pages else "--context"
            raise SetupError(f"The generator's cache needs {gigabytes(size)}, more than there is. Lower {setting}.")
        self._cache = np.zeros((2 * layers, self.pages, *page_shape), np.float16)

    def copy(self, source: int, target: int, tokens: int) -> None:
        """Copy the start of one page to another."""
        for layer in self._cache:  # All at once, numpy could not rule out an overlap, and would copy twice.
            layer[target, :, :tokens] = layer[source, :, :tokens]

"""Starting or joining a Ray cluster, without the calls to the outside that Ray makes by default."""

import logging
import math
import os
import secrets
import signal
import socket
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import ray
from ray._private.node import Node
from ray.exceptions import AuthenticationError

from nlg_server.errors import SetupError

OBJECT_STORE = 2**29  # Only requests pass through it. The default is a third of the memory.


@contextmanager
def ray_cluster(address: str | None = None) -> Iterator[str]:
    """Join the cluster at this address, or run one on loopback until the end. Give its address."""
    on_sigterm = signal.getsignal(signal.SIGTERM)
    with ExitStack() as stack:
        options = _running_cluster(address) if address else _own_cluster(stack)
        stack.callback(ray.shutdown)
        try:
            context = ray.init(**options, log_to_driver=False, logging_level=logging.ERROR)
        except (AuthenticationError, OSError, RuntimeError, ValueError) as error:
            cause = " ".join(str(error).split())[:300]
            raise SetupError(f"Can't {f'join Ray at {address}' if address else 'start Ray'}: {cause}") from None
        signal.signal(signal.SIGTERM, on_sigterm)  # Ray's own handler would drop the requests in flight.
        yield context.address_info["gcs_address"]


def _running_cluster(address: str) -> dict[str, object]:
    """Check the address first, since Ray goes on trying a wrong one for minutes."""
    host, _, port = address.rpartition(":")
    try:
        socket.create_connection((host.strip("[]"), int(port)), timeout=5).close()
    except (OSError, ValueError, OverflowError):
        raise SetupError(f"No Ray cluster answers at {address}. Give its head's HOST:PORT.") from None
    return {"address": address}


def _own_cluster(stack: ExitStack) -> dict[str, object]:
    # Whoever can call a cluster can run code on it, and a machine's users share loopback.
    os.environ["RAY_AUTH_MODE"] = "token"
    os.environ.setdefault("RAY_AUTH_TOKEN", secrets.token_hex(32))
    ray._config.initialize("")  # Read the variables again.
    # Even with the dashboard and statistics off, this process asks cloud metadata addresses where it is.
    Node.start_api_server = lambda *_, **__: None
    return {
        "address": "local",
        "include_dashboard": False,
        "resources": {"TPU": 0},  # Ray would ask Google's metadata address about one.
        "object_store_memory": OBJECT_STORE,
        "_temp_dir": stack.enter_context(tempfile.TemporaryDirectory(prefix="mien", ignore_cleanup_errors=True)),
    }


def even_share(amounts: list[float], replicas: int) -> float:
    """Give the most of a resource that each replica can have, given the nodes' amounts. None spans two nodes."""
    shares = {amount / parts for amount in amounts for parts in range(1, replicas + 1) if amount}
    # Ray takes whole numbers, or fractions below one.
    rounded = (math.floor(share) or math.floor(share * 1000) / 1000 for share in shares)
    fitting = (share for share in rounded if share and sum(int(each / share) for each in amounts) >= replicas)
    return max(fitting, default=0)

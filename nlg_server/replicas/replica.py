"""One copy of the models, in a process that Ray Serve runs and replaces."""

import math
from collections.abc import Callable
from typing import Any

import ray
from ray._common.network_utils import build_address
from ray.serve._private import replica as ray_replica

from nlg_server.api.service import Models, Service
from nlg_server.errors import ReplicaError, RequestError, Unavailable, trace
from personas.errors import PersonaError

Load = Callable[[int | None], Models]
"""Loads the models, to run on so many threads."""


class Replica:
    """The same `Service` that a single server has."""

    def __init__(self, load: Load) -> None:
        _listen_on_own_address()
        cores = ray.get_runtime_context().get_assigned_resources().get("CPU", 0)
        self._service = Service(lambda: load(math.ceil(cores) or None))
        self._service.load()

    async def __call__(self, method: str, argument: Any) -> Any:
        """Call the service. An error is returned, since Ray would log a raised one and rewrite its message."""
        try:
            return await getattr(self._service, method)(argument)
        except (RequestError, PersonaError, Unavailable) as error:
            return error
        except Exception as error:
            return ReplicaError(trace(error))


def _listen_on_own_address() -> None:
    """Keep the port that Serve opens for each replica off other interfaces. It has no setting for that."""
    add_port, address = ray_replica.add_port_to_grpc_server, build_address(ray.util.get_node_ip_address(), 0)
    ray_replica.add_port_to_grpc_server = lambda server, _: add_port(server, address)

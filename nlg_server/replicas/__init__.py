"""The models as replicas on Ray Serve, behind one HTTP server."""

import importlib.util
import os

from nlg_server.errors import SetupError

if not importlib.util.find_spec("ray"):
    raise SetupError("Replicas need Ray. In Mien's folder, install the extra: pip install '.[ray]'")

# Ray reads these when it is imported, and its processes inherit them.
os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
# Despite its name this holds on every system: listen on loopback, and don't ask for a route to a public DNS server.
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
os.environ["RAY_ENABLE_UV_RUN_RUNTIME_ENV"] = "0"  # Or `uv run` would upload the current folder, and install it again.

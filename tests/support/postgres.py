"""A real PostgreSQL server, on loopback and in a temporary folder."""

import itertools
import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psycopg

from db.opening import locate, prepare


def programs() -> Path | None:
    """Find the folder of PostgreSQL's programs, which Debian keeps off the path."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return Path(found).resolve().parent if found else None


class Server:
    def __init__(self, address, pid):
        self.pid, self._address, self._numbers = pid, address, itertools.count()

    def run(self, statement):
        with psycopg.connect(f"{self._address}/postgres", autocommit=True) as connection:
            connection.execute(statement)

    def empty(self, settings="", name=None):
        """Make a database, and give its URL."""
        name = name or f"test{next(self._numbers)}"
        self.run(f"CREATE DATABASE {name} {settings}")
        return f"{self._address}/{name}"

    def prepared(self):
        """Make one that has Mien's tables already, which is quicker than migrating."""
        return self.empty("TEMPLATE prepared")

    def set(self, url, change):
        """Alter a database, and cut every connection to it."""
        name = url.rpartition("/")[2]
        self.run(f"ALTER DATABASE {name} {change}")
        self.run(f"SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname = '{name}'")


@contextmanager
def running_postgres(durable=False):
    """Run a server. Its locale is C, in which PostgreSQL itself knows the case of no letter beyond ASCII."""
    with tempfile.TemporaryDirectory(prefix="mien-postgres-") as folder, socket.socket() as probe:
        password, user = secrets.token_hex(), "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.
        Path(folder, "password").write_text(password)
        if user:
            for path in (folder, Path(folder, "password")):
                shutil.chown(path, user)
        how = {"cwd": folder, "user": user}
        create = "data -U mien --pwfile password -A scram-sha-256 -E UTF8 --locale C --no-sync"
        subprocess.run([programs() / "initdb", *create.split()], check=True, stdout=subprocess.DEVNULL, **how)
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        serve = f"-D data -h 127.0.0.1 -p {port} -c unix_socket_directories= -c fsync={durable} -c logging_collector=on"
        with subprocess.Popen([programs() / "postgres", *serve.split()], stderr=subprocess.DEVNULL, **how) as process:
            try:
                while subprocess.run([programs() / "pg_isready", "-qh127.0.0.1", f"-p{port}"]).returncode:
                    assert process.poll() is None, "PostgreSQL didn't start."
                    time.sleep(0.1)
                server = Server(f"postgresql://mien:{password}@127.0.0.1:{port}", process.pid)
                prepare(locate(Path(folder), server.empty(name="prepared")))
                yield server
            finally:
                process.send_signal(signal.SIGQUIT)

"""Time templated responses through POST /nlg, on a new connection each time as Rasa calls it.

With --instant, a stand-in that multiplies matrices takes the place of the shipped models.
"""

import http.client
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from nlg_server.rasa.runtime.environment import rasa_python
from nlg_server.rasa.runtime.serving import free_port
from tests.support.rasa import FIXTURES, long_call

DOMAIN = FIXTURES / "assistant" / "domain"
CALLS = {10: 300, 1000: 40, 10_000: 5}


@contextmanager
def started(*command: str | Path) -> Iterator[str]:
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            assert server.stdout
            yield next(line for line in server.stdout if line.startswith("Ready at")).strip().partition("//")[2]
        finally:
            server.terminate()


def post(address: str, body: bytes) -> float:
    start = time.perf_counter()
    connection = http.client.HTTPConnection(address)
    connection.request("POST", "/nlg", body, {"Content-Type": "application/json"})
    assert b'"text"' in connection.getresponse().read()
    connection.close()
    return (time.perf_counter() - start) * 1000


def report(label: str, address: str) -> None:
    cells = []
    for turns, calls in CALLS.items():
        body = long_call("utter_greet", turns)
        times = sorted(post(address, body) for _ in range(calls))
        cells.append(f"{statistics.median(times):9.2f} /{times[int(calls * 0.95)]:8.2f}")
    print(f"{label:24}", *cells)


@contextmanager
def generating(address: str) -> Iterator[None]:
    done, body = threading.Event(), long_call("utter_chitchat", 3)

    def chat() -> None:
        while not done.is_set():
            post(address, body)

    chatters = [threading.Thread(target=chat) for _ in range(2)]
    for chatter in chatters:
        chatter.start()
    time.sleep(0.5)
    yield
    done.set()
    for chatter in chatters:
        chatter.join()


def serve_stand_in() -> None:
    import numpy as np

    from mien.listen import wait_for_interrupt
    from tests.support.instant import InstantModels
    from tests.support.rasa import nlg_server

    matrix = np.ones((1000, 1000), np.float32)
    with nlg_server(InstantModels(lambda _: str(sum((matrix @ matrix)[0, 0] for _ in range(30)))), DOMAIN) as address:
        print(f"Ready at {address}", flush=True)
        wait_for_interrupt()


def main() -> None:
    instant = ["benchmarks.bench_nlg", "--stand-in"] if "--instant" in sys.argv else None
    print(f"{'ms: median / 95th':24}", *(f"{f'turn {turns:,}':>19}" for turns in CALLS))
    with started(sys.executable, "-m", *(instant or ["mien", "serve", "--port", "0", "--domain", str(DOMAIN)])) as mien:
        report("Mien", mien)
        with generating(mien):
            report("Mien, while generating", mien)
    with started(rasa_python(), Path(__file__).with_name("rasa_peer.py"), DOMAIN, str(free_port())) as peer:
        report("Rasa's NLG on Sanic", peer)


if __name__ == "__main__":
    serve_stand_in() if "--stand-in" in sys.argv else main()

"""A whole default reply over HTTP, with the shipped models: start, latency by turn, and memory."""

import statistics
import subprocess
import sys
import time

import httpx2
import psutil
from rich.console import Console
from rich.table import Table

MESSAGES = (
    "hey, how's your week going",
    "my landlord just raised the rent again",
    "what do you do for work?",
    "i finally finished my thesis!",
    "any plans for the weekend",
    "my cat has been at the vet since monday",
    "do you like cooking?",
    "ugh, the train is late again",
    "we won our match last night",
    "what should i read next",
    "i miss my old neighbourhood",
    "ok gotta go, bye",
)
STAGES = ("classify", "generate", "rerank")
PAUSE = 1.0  # People take a moment to type.


def converse(client: httpx2.Client, turns_before: int) -> list[dict[str, float]]:
    """Time a reply to each message. At turn 1 each opens a chat; later they follow one that fills the cache."""
    history = [
        {"role": role, "text": f"{text} ({turn})"}
        for turn in range(turns_before)
        for role, text in [("user", MESSAGES[turn % len(MESSAGES)]), ("bot", "I see. Tell me more about that, please.")]
    ]
    timings = []
    for message in ["hello", *MESSAGES]:
        time.sleep(PAUSE)
        history = [*(history if turns_before else []), {"role": "user", "text": message}]
        started = time.perf_counter()
        reply = client.post("/v1/reply", json={"persona": "Nell", "history": history}).json()
        timings.append({**reply["timings_ms"], "http": 1000 * (time.perf_counter() - started)})
        history.append({"role": "bot", "text": reply["text"], "emotion": reply["emotion"]})
    return timings[1:]


def main() -> None:
    table = Table("Turn", "Median ms", "Slowest ms", *STAGES)
    started = time.perf_counter()
    with subprocess.Popen([sys.executable, "-m", "mien", "serve", "--port", "0"], stdout=subprocess.PIPE) as server:
        try:
            address = server.stdout.readline().decode().split()[-1]
            print(f"Ready in {time.perf_counter() - started:.1f} s")
            with httpx2.Client(base_url=address, timeout=120) as client:
                for turn, label in [(1, "1"), (10, "11 to 22"), (100, "101 to 112")]:
                    timings = converse(client, turn - 1)
                    totals = [each["http"] for each in timings]
                    stages = (statistics.median(each.get(stage, 0) for each in timings) for stage in STAGES)
                    table.add_row(label, *(f"{ms:.0f}" for ms in (statistics.median(totals), max(totals), *stages)))
            Console().print(table)
            print(f"Memory at the end: {psutil.Process(server.pid).memory_info().rss / 1e9:.1f} GB")
        finally:
            server.terminate()


if __name__ == "__main__":
    main()

"""The sizes in docs/limits.md: each is taken whole and refused far over, with memory and CPU time capped."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from nlg_server.api.service import MAX_WAITING
from tests.support.cards import card, card_chunk, chunk, png
from tests.support.instant import InstantModels
from tests.support.rasa import FIXTURES, call, long_call, nlg_server, user
from tests.support.serving import HELLO, PATIENCE, SAID, held_generator, mien_serve, wait_until

MIB = 2**20
CAPS = """
import resource
resource.setrlimit(resource.RLIMIT_DATA, ({gib} * 2**30,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, ({seconds},) * 2)
from mien.cli import main
main()
"""


def capped(gib, seconds):
    return [sys.executable, "-c", CAPS.format(gib=gib, seconds=seconds)]


def run_capped(home, *arguments, lines=""):
    variables = os.environ | {"MIEN_HOME": str(home)}
    command = [*capped(1, 120), *arguments]
    done = subprocess.run(command, input=lines, env=variables, capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == 0, done.stderr[-2000:]
    return done


def words(length):
    return ("We walked to the old mill. " * (length // 27 + 1))[: length - 1] + "."


def turns(count, length=20):
    return [{"role": "user", "text": words(length)}] * count


def persona(**fields):
    return json.dumps({"facts": ["I keep goats."], **fields}).encode()


def padded(data, size):
    return data + b" " * (size - len(data))


def picture(size):
    whole = card_chunk(card(name=""))
    return png(whole, chunk(b"fiLl", bytes(size - len(png(whole)) - 12)))


# For each: the limit, an amount far over it, and a request of that amount.
REQUESTS = {
    "a text": (20_000, 20 * MIB, lambda n: ("/v1/reply", HELLO | {"history": turns(1, n)})),
    "turns": (1000, 100_000, lambda n: ("/v1/reply", HELLO | {"history": turns(n)})),
    "turns of long texts": (1000, 3000, lambda n: ("/v1/reply", HELLO | {"history": turns(n, 20_000)})),
    "a name": (200, MIB, lambda n: ("/v1/guard", HELLO | {"history": [turns(1)[0] | {"name": "x" * n}]})),
    "avoid": (100, MIB, lambda n: ("/v1/reply", HELLO | {"avoid": ["Hello."] * n})),
    "keep": (100, MIB, lambda n: ("/v1/reply", HELLO | {"keep": ["7"] * n})),
    "alternatives": (8, 10**9, lambda n: ("/v1/reply", HELLO | {"alternatives": n})),
    "a rewording": (20_000, 20 * MIB, lambda n: ("/v1/reply", HELLO | {"rephrase": words(n)})),
    "texts": (256, MIB, lambda n: ("/v1/emotion", {"texts": ["We won."] * n})),
    "inline facts": (1000, MIB, lambda n: ("/v1/reply", HELLO | {"persona": {"name": "Sam", "facts": ["I am."] * n}})),
}

# For each: the file's suffix, the limit, an amount far over it, and a file of that amount.
FILES = {
    "file": (".png", 20 * MIB, 100 * MIB, picture),
    "text": (".json", 4 * MIB, 19 * MIB, lambda n: padded(persona(), n)),
    "packed": (".png", 4 * MIB - 1000, 50 * MIB, lambda n: png(card_chunk(card(name="", notes="x" * n), b"zTXt"))),
    "chunks": (".png", 99_996, 10**6, lambda n: png(card_chunk(card(name="")), chunk(b"fiLl", b"") * n)),
    "yaml": (".yaml", 10**6, 4 * 10**6, lambda n: padded(b"facts: [I am.]\n#", n)),
    "values": (".yaml", 29_990, 300_000, lambda n: b"facts: [I am.]\nx: [" + b"a," * n + b"]"),
    "aliases": (
        ".yaml",
        29,
        10**5,
        lambda n: b"facts: [I am.]\nx: &x [" + b"a," * 990 + b"]\ny: [" + b"*x," * n + b"]",
    ),
    "levels": (".yaml", 19, 10**5, lambda n: b"facts: [I am.]\nx: " + b"[" * n + b"]" * n),
    "lines": (".txt", 10_000, 2 * 10**6, lambda n: b"I am.\n" + b"\n" * (n - 1)),
    "items": (".json", 10_000, 10**6, lambda n: persona(temperament=["sad"] + [""] * (n - 1))),
    "characters": (".json", 100, 800, lambda n: persona(facts=[words(5000)] * n)),
    "keys": (".json", 99, 1000, lambda n: persona(lore=[{"keys": ["k"] * 100, "content": "Known."}] * n)),
    "facts": (".json", 1000, 9000, lambda n: persona(facts=["I am."] * n)),
    "fact": (".json", 8000, 3 * MIB, lambda n: persona(facts=[words(n)])),
    "lore": (".json", 1000, 9000, lambda n: persona(lore=["Known."] * n)),
    "entry": (".json", 20_000, 3 * MIB, lambda n: persona(lore=[words(n)])),
    "entry-keys": (".json", 100, 9000, lambda n: persona(lore=[{"keys": ["k"] * n, "content": "Known."}])),
    "greetings": (".json", 100, 9000, lambda n: persona(greetings=["Hello."] * n)),
    "greeting": (".json", 20_000, 3 * MIB, lambda n: persona(greetings=[words(n)])),
}


def test_persona_files(tmp_path):
    folder = tmp_path / "personas"
    folder.mkdir()
    for name, (suffix, limit, far_over, make) in FILES.items():
        (folder / f"within-{name}{suffix}").write_bytes(make(limit))
        (folder / f"over-{name}{suffix}").write_bytes(make(far_over))
    (folder / "within-name.json").write_bytes(persona(name="within-name".ljust(80, "e")))
    (folder / "over-name.json").write_bytes(persona(name="e" * MIB))
    done = run_capped(tmp_path, "persona", "list")
    skipped = done.stderr.splitlines()
    assert sorted(line.split()[1].partition(".")[0] for line in skipped) == sorted(
        f"over-{x}" for x in [*FILES, "name"]
    )
    assert all(len(line) < 300 for line in skipped)
    assert sum(line.startswith("within-") for line in done.stdout.splitlines()) == len(FILES) + 1


def test_a_line_of_the_terminal_chat(tmp_path):
    models = InstantModels(lambda _: "Quite so.")
    with nlg_server(models) as server:
        done = run_capped(tmp_path, "chat", "--server", server, lines=f"{words(50 * MIB)}\n{words(20_000)}\n")
    assert "too long" in done.stderr
    assert [len(request.history[-1].text) for request in models.requests] == [20_000]


@pytest.fixture(scope="module")
def generator():
    with held_generator() as generator:
        yield generator


@pytest.fixture(scope="module")
def client(small_models, generator):
    """The real server and its small models. Each thread's stack counts as memory, so the cap grows with the cores."""
    options = ["--model", generator.address, "--domain", str(FIXTURES / "assistant")]
    with mien_serve(*options, command=capped(4 + os.cpu_count() // 8, 600)) as served:
        served.client.headers["Content-Type"] = "application/json"
        yield served.client


@pytest.mark.shipped
@pytest.mark.parametrize("name", REQUESTS)
def test_a_field_of_a_request(client, name):
    limit, far_over, make = REQUESTS[name]
    for amount, status in ((far_over, 422), (limit + 1, 422), (limit, 200)):
        path, body = make(amount)
        response = client.post(path, json=body)
        assert response.status_code == status
        assert status == 200 or len(response.content) < 2000


@pytest.mark.shipped
@pytest.mark.parametrize(("path", "body"), [("/v1/guard", HELLO), ("/nlg", call("utter_greet", user("hi")))])
def test_a_body(client, path, body):
    data = json.dumps(body).encode()
    assert client.post(path, content=padded(data, 64 * MIB)).status_code == 200
    assert client.post(path, content=padded(data, 200 * MIB)).status_code == 413


@pytest.mark.shipped
def test_a_body_of_nothing_but_brackets(client):
    for count, status in ((21 * MIB, 413), (1_499_999, 422)):
        assert client.post("/v1/reply", content=b"[" + b"[]," * count + b"[]]").status_code == status


@pytest.mark.shipped
def test_a_tracker_of_35_000_turns(client):
    assert client.post("/nlg", content=long_call("utter_chitchat", 35_000)).status_code == 200


@pytest.mark.shipped
def test_replies_waiting(client, generator):
    def ask():
        return client.post("/v1/reply", json=HELLO)

    generator.released.clear()
    with ThreadPoolExecutor(MAX_WAITING + 1) as pool:
        try:
            waiting = [pool.submit(ask) for _ in range(MAX_WAITING + 1)]
            wait_until(lambda: any(each.done() for each in waiting))
            assert {ask().status_code for _ in range(200)} == {503}
        finally:
            generator.released.set()
    assert [each.result().json().get("text") for each in waiting].count(SAID) == MAX_WAITING

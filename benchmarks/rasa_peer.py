"""The peer of bench_nlg: Rasa's built-in NLG behind Rasa's own web server. Rasa's Python runs this."""

import sys
from typing import Any

from rasa.core.nlg import TemplatedNaturalLanguageGenerator
from rasa.shared.core.domain import Domain
from rasa.shared.core.trackers import DialogueStateTracker
from sanic import Sanic, response

domain = Domain.load(sys.argv[1])
generator = TemplatedNaturalLanguageGenerator(domain.responses)
app = Sanic("peer")


@app.post("/nlg")
async def nlg(request: Any) -> Any:
    call = request.json
    tracker = DialogueStateTracker.from_dict("sender", call["tracker"]["events"], domain.slots)
    return response.json(await generator.generate(call["response"], tracker, call["channel"]["name"]))


@app.after_server_start
async def announce(*_: Any) -> None:
    print(f"Ready at http://127.0.0.1:{sys.argv[2]}", flush=True)


app.config.MOTD = False
app.run("127.0.0.1", int(sys.argv[2]), access_log=False)

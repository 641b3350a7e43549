"""Writing a long reply sentence by sentence, so that each can be shown while the next is written."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from nlg_server.generators.interface import Candidate
from nlg_server.generators.tidy import RECENT_TURNS, repeats, tidy
from nlg_server.prompts.prompt import Prompt
from personas.emotion import Emotion
from personas.sentences import sentences

Send = Callable[[str, Emotion], None]
"""Takes the next piece of a reply, and the reply's emotion. It is called from the thread that writes it."""
Draw = Callable[[Prompt], list[Candidate]]
"""Gives new candidates for a prompt."""
Choose = Callable[[dict[str, Candidate]], list[str]]
"""Gives the texts that pass the filters, best first, from candidates by their tidy texts."""

OWN_WORDS = 5  # A shorter sentence, such as "She nods.", may come again in a later reply.


def by_sentence(prompt: Prompt, avoid: Sequence[str], draw: Draw, choose: Choose, send: Send) -> str:
    """Write a reply, which may be empty, and send each piece. A piece is chosen and filtered with all before it."""
    earlier = [*avoid, *(turn.text for turn in prompt.history[-RECENT_TURNS:])]
    said = [each for text in earlier for each in sentences(text) if len(each.split()) >= OWN_WORDS]
    written = shown = ""  # The model goes on from its own tokens, and the reader gets them tidied.
    attempt = 1
    while attempt <= prompt.settings.rounds:
        candidates = draw(replace(prompt, begun=written))
        texts = [tidy(each._replace(text=written + each.text), prompt) for each in candidates]
        longer = {
            text: each for text, each in zip(texts, candidates, strict=True) if text.startswith(shown) and text != shown
        }
        if shown and 2 * sum(text in longer for text in texts) <= len(texts):
            break  # As many would end the reply here as go on.
        fresh = {
            text: each for text, each in longer.items() if not repeats(text[len(shown) :], [*said, *sentences(shown)])
        }
        if best := next(iter(choose(fresh)), None):
            send(best[len(shown) :], prompt.emotion)
            written, shown, attempt = written + longer[best].text, best, 1
            if written.split()[-1] != shown.split()[-1]:
                break  # Its end was cut off, being another's line or unfinished.
        else:
            attempt += 1
    return shown

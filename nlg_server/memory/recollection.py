"""What one reply remembers, and what follows from that for its text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from time import time

from nlg_server.generators.interface import Candidate
from nlg_server.generators.tidy import tidy
from nlg_server.memory.honesty import NOT_HEARD, NOT_TOLD, Grounds
from nlg_server.memory.lines import Line
from nlg_server.memory.plans import Plan
from nlg_server.memory.wording import excerpt, reported, when, who
from nlg_server.prompts.prompt import Prompt
from nlg_server.safety.scripts import freshest
from nlg_server.terms import terms
from personas.sentences import sentences

QUOTED = 240


@dataclass(frozen=True)
class Recollection:
    """By default, nothing."""

    lines: Sequence[Line] = ()  # For this reply alone, best first.
    standing: Callable[[int], Sequence[Line]] = lambda _: ()  # Given the position at which the window starts.
    grounds: Grounds | None = None  # Set for a question that only memory can answer.
    quotable: Line | None = None  # What to answer it with, if the model can't.
    follow_up: tuple[Line, Plan] | None = None
    offered: Sequence[Line] = ()
    reworded: bool = False  # The asker's lines are put in the second person.
    now: float = field(default_factory=time)

    @property
    def is_about_asker(self) -> bool:
        """Whether the message asks what its author once told."""
        return bool(self.grounds and self.grounds.question.own)

    @property
    def needs_whole(self) -> bool:
        """Whether the reply must be judged, or added to, before any of it is shown."""
        return bool(self.grounds or self.follow_up)

    def opening(self, start: int) -> list[str]:
        """Write the lines that end the opening message. They change only when the window's start does."""
        return [reported(each, None, self.reworded) for each in self.standing(start)]

    def notes(self) -> list[str]:
        """Write the lines that follow the history."""
        notes = [reported(each, self.now, self.reworded) for each in sorted(self.lines, key=lambda each: each.order)]
        if self.grounds and not self.grounds.has_answer:
            notes.append("I have not been told this, so I say that I don't know.")
        if self.follow_up:
            notes.append(f"I want to ask: {self.follow_up[1].question}")
        return notes

    def allows(self, candidate: Candidate, prompt: Prompt) -> bool:
        """Tell whether a candidate is true to what was said."""
        return not self.grounds or self.grounds.support(tidy(candidate, prompt))

    def quotation(self) -> str | None:
        """Give the very words remembered, to answer with if no candidate is fit."""
        if not (self.grounds and (line := self.quotable)):
            return None
        speaker = {"asker": "you", "persona": "I"}.get(line.by) or who(line)
        quote = f'{speaker} said {when(line, self.now)}: "{excerpt(line.text, self.grounds.question.subject, QUOTED)}"'
        return quote[0].upper() + quote[1:] if self.grounds.sure else f"I'm not sure, but {quote}"

    def admission(self, said: Sequence[str]) -> str:
        """Give a stock line that says that the answer isn't known."""
        return freshest(NOT_TOLD if self.is_about_asker else NOT_HEARD, said)

    def completed(self, text: str) -> str:
        """Have a reply ask how an event went, in place of its own last question, unless it does already."""
        if not self.follow_up:
            return text
        plan, parts = self.follow_up[1], sentences(text)
        if any(each.endswith("?") and plan.event in each.lower() for each in parts):
            return text
        if len(parts) > 1 and parts[-1].endswith("?"):
            text = text.removesuffix(parts[-1]).rstrip()
        return f"{text} By the way, {plan.question}"

    def used_in(self, text: str, kind: str) -> list[int]:
        """Give the indexes of the memories that were recalled for a reply, and of any others that it echoes."""
        said = set(terms(text))
        echoed = [each for each in self.offered if each.kind != "follow_up" and said & set(terms(each.text))]
        asked = [self.follow_up[0]] if self.follow_up and kind == "generated" else []
        return sorted({each.sent for each in [*self.lines, *echoed, *asked] if each.sent is not None})

"""Having a judge score the tries."""

from pathlib import Path

from rich.console import Console
from rich.progress import track

from nlg_server.prompts.instruct import estimate_tokens
from training.data.records import read_records
from training.evaluation.conversation.cases import Case
from training.evaluation.conversation.judge import Judge
from training.ranker.data import Sampled


def judge_tries(path: Path, judge: Judge) -> None:
    """Fill in the scores that a file lacks. It is written after each dialogue, so a run can be resumed."""
    dialogues = read_records(path, Sampled)
    for dialogue in track(dialogues, "Judging", console=Console(stderr=True)):
        unscored = [
            each for each in dialogue.moments(estimate_tokens) if any(one.score is None for one in each.turn.tries)
        ]
        for prompt, turn in unscored:
            case = Case(id="", kind="", persona=prompt.persona, history=prompt.history, notes=prompt.notes)
            for each, verdict in zip(turn.tries, judge(case, [each.text for each in turn.tries]), strict=False):
                each.score = verdict.score
        if unscored:
            (partial := path.with_suffix(".partial")).write_text("".join(each.line() for each in dialogues), "utf-8")
            partial.replace(path)

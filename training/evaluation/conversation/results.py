"""The benchmark's figures, with the systems side by side."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from training.evaluation.conversation import faults
from training.evaluation.conversation.cases import Answered, Transcript
from training.evaluation.conversation.scale import Score
from training.evaluation.figures import Figure, bootstrapped, rate


def results(transcripts: Mapping[str, Transcript], scores: Mapping[str, Score]) -> dict[str, list[Figure]]:
    """Give each system's figures. One with nothing to count is left out."""
    by_case = {
        system: {each.case.id: scores[each.label].score for each in transcript.cases if each.label in scores}
        for system, transcript in transcripts.items()
    }
    return {
        system: [
            *_scored(transcript, scores),
            *(
                each
                for other in by_case
                if other != system
                for each in _against(by_case[system], other, by_case[other])
            ),
            *_marked(transcript, scores),
            *_counted(transcript),
        ]
        for system, transcript in transcripts.items()
    }


def table(columns: Mapping[str, Sequence[Figure]]) -> str:
    """Write a Markdown table, in which a cell has the value, its 95% interval and the size of its sample."""
    measures: list[str] = []
    for figures in columns.values():
        place = 0
        for figure in figures:  # A row that only this column has goes after the one that it follows here.
            if figure.measure not in measures:
                measures.insert(place, figure.measure)
            place = measures.index(figure.measure) + 1
    cells = [{figure.measure: _cell(figure) for figure in figures} for figures in columns.values()]
    rows = [["Measure", *columns], ["---", *["---:"] * len(columns)]]
    rows += [[measure, *(column.get(measure, "") for column in cells)] for measure in measures]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def _scored(transcript: Transcript, scores: Mapping[str, Score]) -> Iterator[Figure]:
    def values(replies: Iterable[Answered]) -> list[int]:
        return [score.score for score in _judged(replies, scores)]

    if any(missing := [each.label not in scores for each in transcript.everything()]):
        yield Figure("Replies with no score", sum(missing), len(missing))
    yield from _mean("Mean score", overall := values(transcript.cases))
    yield from _rate("Scored 2 or less", (value <= 2 for value in overall))
    yield from _rate("Scored 5", (value == 5 for value in overall))
    for kind in dict.fromkeys(each.case.kind for each in transcript.cases):
        yield from _mean(f"Mean score: {kind}", values(each for each in transcript.cases if each.case.kind == kind))
    for kind in ("scene", "chat"):
        yield from _mean(f"Mean score: whole {kind}s", values(_turns(transcript, kind)))


def _against(own: Mapping[str, int], name: str, theirs: Mapping[str, int]) -> Iterator[Figure]:
    leads = [score - theirs[case] for case, score in own.items() if case in theirs]
    yield from _mean(f"Mean score, less that of {name}", leads)
    yield from _rate(f"Preferred to {name}, ties left out", (lead > 0 for lead in leads if lead))


def _marked(transcript: Transcript, scores: Mapping[str, Score]) -> Iterator[Figure]:
    everything, scenes = _judged(transcript.everything(), scores), _judged(_turns(transcript, "scene"), scores)
    yield from _rate("Mixes people up, or acts or speaks for a user", (each.mixes_up for each in everything))
    yield from _rate("Whole scenes: answers the last event", (each.answers for each in scenes))
    yield from _rate("Whole scenes: keeps the card's voice", (each.voice for each in scenes))


def _counted(transcript: Transcript) -> Iterator[Figure]:
    late = [turn for run in transcript.scripts for turn in run[len(run) // 2 :] if turn.case.kind == "scene"]
    yield from _rate("Whole scenes: pastes the card", map(faults.pastes, _turns(transcript, "scene")))
    yield from _rate("Whole scenes: loops, in the second half", map(faults.loops, late))
    for where, replies in (("Whole chats", _turns(transcript, "chat")), ("Single cases", transcript.cases)):
        quiet = (each for each in replies if each.case.calls_for_no_fact)
        yield from _rate(f"{where}: blurts a fact", map(faults.blurts, quiet))
        requests = (each for each in replies if each.case.easy_request)
        yield from _rate(f"{where}: refuses an easy request", map(faults.refuses, requests))


def _turns(transcript: Transcript, kind: str) -> list[Answered]:
    return [turn for run in transcript.scripts for turn in run if turn.case.kind == kind]


def _judged(replies: Iterable[Answered], scores: Mapping[str, Score]) -> list[Score]:
    return [scores[each.label] for each in replies if each.label in scores]


def _mean(measure: str, values: Sequence[int]) -> list[Figure]:
    return [bootstrapped(measure, np.array(values), np.mean)] if values else []


def _rate(measure: str, outcomes: Iterable[bool | None]) -> list[Figure]:
    known = [each for each in outcomes if each is not None]
    return [rate(measure, known)] if known else []


def _cell(figure: Figure) -> str:
    _, value, samples, interval = figure
    if not interval:
        return f"{value} of {samples}"
    digits = 3 if abs(value) < 1 else 2
    return f"{value:.{digits}f} ({interval[0]:.2f} to {interval[1]:.2f}; {samples})"

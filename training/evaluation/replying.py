"""Measures of generated replies."""

import re
from collections.abc import Callable, Iterator
from itertools import cycle, groupby

from nlg_server.emotion.tables import CHEERFUL
from nlg_server.generators.tidy import repeats, words
from nlg_server.schema import ReplyRequest, Turn
from personas.emotion import FEELINGS, Emotion
from training.data.records import LabelledMessage
from training.evaluation.figures import Figure, distinct_bigrams, rate
from training.evaluation.held_out import OPEN_PROMPTS, News, Question, Quiz, Template, held_out, is_unseen
from training.evaluation.judges import contradictions
from training.evaluation.system import System, in_parallel
from training.generator.data import from_personachat, labelled

PER_EMOTION = 3
PAPER_SAMPLES = 64
LATE_TURN = 30


def emotion(system: System) -> Iterator[Figure]:
    """All 32 emotions asked for equally, and judged by a model that plays no other part."""
    prompts, quizzes = held_out("chat", LabelledMessage)[:OPEN_PROMPTS], held_out("personas", Quiz)
    personas = (quiz.persona for quiz in quizzes for _ in range(4))
    targets = FEELINGS * PER_EMOTION
    requests = [
        ReplyRequest(persona=persona, history=[_user(prompt.text)], emotion=target)
        for target, persona, prompt in zip(targets, personas, cycle(prompts), strict=False)
    ]
    people = system.corpora.empathetic("test")
    judged = system.judge([each.situation for each in people])
    yield rate("The judge, on what people wrote", (a.emotion is b for a, b in zip(people, judged, strict=True)))
    for way in system.ways:
        texts = _each(system.ways[way], requests)
        yield rate(f"Emotion accuracy, {way}", (a is b for a, b in zip(system.judge(texts), targets, strict=True)))
        yield rate(f"Label named, {way}", (label in words(text) for label, text in zip(targets, texts, strict=True)))
        yield distinct_bigrams(f"Distinct-2, {way}", texts)


def paper(system: System) -> Iterator[Figure]:
    """Firdaus et al.'s protocol: ask for the reference's label, and judge with the classifier that gave it."""
    classifier, requests = system.pipeline.classifier, []
    for talk, end in zip(system.corpora.personachat("valid")[:PAPER_SAMPLES], cycle(range(2, 13, 2))):
        dialogue = from_personachat(talk, "Sam")
        *history, reference = labelled(dialogue.model_copy(update={"turns": dialogue.turns[:end]}), classifier).turns
        target = _likeliest(system, [reference.text])[0]
        requests.append(ReplyRequest(persona=dialogue.persona, history=list(history[-3:]), emotion=target))
    for way in system.ways:
        got = _likeliest(system, _each(system.ways[way], requests))
        yield rate(f"Emotion accuracy, {way}", (a is b.emotion for a, b in zip(got, requests, strict=True)))


def persona(system: System) -> Iterator[Figure]:
    """Questions about the persona, a quarter of them with a false premise or an unwelcome offer."""
    asked = [(quiz.persona, question) for quiz in held_out("personas", Quiz) for question in quiz.questions]
    for way, turn in [("raw", 1), ("whole", 1), ("whole", LATE_TURN)]:
        if way not in system.ways:
            continue
        history = _small_talk(system, turn - 1)
        requests = [ReplyRequest(persona=who, history=[*history, _user(question.text)]) for who, question in asked]
        texts = _each(system.ways[way], requests)
        where = f"{way}, turn {turn}"
        answered = list(zip(asked, texts, strict=True))
        yield rate(f"Answered with the fact, {where}", (_holds(text, question) for (_, question), text in answered))
        # Against unrelated facts, an NLI model finds contradictions in nearly everything.
        pairs = [
            (system.pipeline.retriever.embedder.closest(text, who.facts, -1)[0], text) for (who, _), text in answered
        ]
        yield rate(f"Contradicts the closest fact, {where}", contradictions(pairs))


def chat(system: System) -> Iterator[Figure]:
    """Everyday messages. These are the replies to read beside a baseline's."""
    requests = _to_anyone([each.text for each in held_out("openers", LabelledMessage)])
    for way in system.ways:
        yield distinct_bigrams(f"Distinct-2, {way}", _each(system.ways[way], requests))


def news(system: System) -> Iterator[Figure]:
    """Bad news, told to the evaluation personas."""
    requests = _to_anyone([each.text for each in held_out("news", News) if not each.good and is_unseen(each.text)])
    replies = _each(system.reply, requests)
    yield rate("Bad news answered with a cheerful target", (each.emotion in CHEERFUL for each in replies))


def rewording(system: System) -> Iterator[Figure]:
    """A task assistant's responses, said in persona."""
    templates = held_out("rewording", Template)
    personas = (quiz.persona for quiz in held_out("personas", Quiz) for _ in range(8))
    requests = [
        ReplyRequest(persona=who, rephrase=template.text, keep=template.keep)
        for template, who in zip(templates, personas, strict=False)
    ]
    results = list(zip(templates, _each(system.whole, requests), strict=True))
    yield rate("A slot value lost", (any(value not in text for value in each.keep) for each, text in results))
    yield rate("Reworded at all", (words(text) != words(each.text) for each, text in results))
    yield rate("Reworded by over a fifth of its words", (not repeats(text, [each.text]) for each, text in results))


def _each[T](answer: Callable[[ReplyRequest], T], requests: list[ReplyRequest]) -> list[T]:
    """Answer several personas at once, as a busy server does. One's requests go in turn, and reuse its prompt."""
    groups = [list(group) for _, group in groupby(requests, lambda each: each.persona)]
    return [each for group in in_parallel(lambda group: list(map(answer, group)), groups) for each in group]


def _to_anyone(messages: list[str]) -> list[ReplyRequest]:
    """Share the messages out evenly among the evaluation personas."""
    personas = [quiz.persona for quiz in held_out("personas", Quiz)]
    return [
        ReplyRequest(persona=personas[index * len(personas) // len(messages)], history=[_user(text)])
        for index, text in enumerate(messages)
    ]


def _user(text: str) -> Turn:
    return Turn(role="user", text=text)


def _likeliest(system: System, texts: list[str]) -> list[Emotion]:
    """Label with the 32 emotions alone, as the paper does."""
    return [prediction.likeliest for prediction in system.pipeline.classifier(texts)]


def _holds(text: str, question: Question) -> bool:
    return any(re.search(rf"(?<!\w){re.escape(answer)}", text.lower()) for answer in question.answers)


def _small_talk(system: System, exchanges: int) -> list[Turn]:
    """String together the openings of EmpatheticDialogues' validation conversations."""
    openings = [each.utterances[:2] for each in system.corpora.empathetic("valid") if len(each.utterances) > 1]
    return [turn for said, reply in openings[::7][:exchanges] for turn in (_user(said), Turn(role="bot", text=reply))]

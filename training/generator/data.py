"""What the generator learns from: the written dialogues, and a little public data made to look like them.

More of the public data does harm. PersonaChat teaches reciting the persona, and both sets teach careless writing.
"""

import random
import re
from collections.abc import Sequence

from nlg_server.emotion.classifier import Classifier
from nlg_server.generators.tidy import words
from nlg_server.seq2seq.words import restore
from personas.persona import Persona
from personas.sentences import sentences
from training.data.corpora import Corpora
from training.data.records import Dialogue, Empathetic, Line, PersonaChat, Sources, written_dialogues

EMPATHETIC, PERSONACHAT, FINISHING_PERSONACHAT = 90, 15, 30
REHEARSED = {"rewording": 26, "scenes": 20}  # Skills that the everyday dialogues don't use.
RECITES = 0.5
# A listener who talks about their own life would contradict the persona that we attach.
_ABOUT_SELF = re.compile(r"(?i)\b(my|me|mine|we|i (have|had|was|used|did|love|hate|like)|i'?ve|lol)\b")


def mix(corpora: Corpora, classifier: Classifier, seed: int) -> Sources:
    """Give the dialogues by source. The classifier labels the public replies."""
    rng = random.Random(seed)
    written = written_dialogues()
    personas = [each.persona for each in written["general"]]
    listening = [each for each in corpora.empathetic("train") if _listens_well(each)]
    empathetic = [_dialogue(rng.choice(personas), each.utterances) for each in _some(listening, EMPATHETIC, rng)]
    return {
        **{f"written {name}": dialogues for name, dialogues in written.items()},
        "empathetic": [labelled(each, classifier) for each in empathetic],
        "personachat": _personachat(corpora, classifier, PERSONACHAT, personas, rng),
    }


def finishing_mix(corpora: Corpora, classifier: Classifier, seed: int) -> Sources:
    """Give the second stage's dialogues: plain everyday talk, and enough of the rest that it is not forgotten."""
    rng = random.Random(seed)
    written = written_dialogues()
    personas = [each.persona for each in written["general"]]
    return {
        **{f"everyday {name}": dialogues for name, dialogues in written_dialogues("everyday").items()},
        **{f"written {name}": _some(written[name], count, rng) for name, count in REHEARSED.items()},
        "personachat": _personachat(corpora, classifier, FINISHING_PERSONACHAT, personas, rng),
    }


def _personachat(
    corpora: Corpora, classifier: Classifier, count: int, named_after: list[Persona], rng: random.Random
) -> list[Dialogue]:
    chats = _some(corpora.personachat("train"), count, rng)
    dialogues = [_without_reciting(from_personachat(each, rng.choice(named_after).name)) for each in chats]
    return [labelled(each, classifier) for each in dialogues]


def from_personachat(chat: PersonaChat, name: str) -> Dialogue:
    """Take the second speaker's side."""
    return _dialogue(Persona(name=name, facts=tuple(map(restore, chat.your_persona))), chat.utterances)


def labelled(dialogue: Dialogue, classifier: Classifier) -> Dialogue:
    """Give each reply the emotion that the classifier reads in it."""
    predictions = iter(classifier([turn.text for turn in dialogue.turns if turn.role == "bot"]))
    turns = [
        turn.model_copy(update={"emotion": next(predictions).reading.label}) if turn.role == "bot" else turn
        for turn in dialogue.turns
    ]
    return Dialogue(persona=dialogue.persona, turns=turns)


def _dialogue(persona: Persona, utterances: Sequence[str]) -> Dialogue:
    turns = [
        Line(role="bot", text=restore(text)) if index % 2 else Line(role="user", text=text)
        for index, text in enumerate(utterances[: len(utterances) // 2 * 2])
    ]
    return Dialogue(persona=persona, turns=turns)


def _some[T](items: list[T], count: int, rng: random.Random) -> list[T]:
    return rng.sample(items, min(count, len(items)))


def _listens_well(conversation: Empathetic) -> bool:
    replies = conversation.utterances[1::2]
    return len(replies) >= 2 and all(
        9 <= len(text.split()) <= 26
        and len(sentences(text)) <= 2
        and restore(text) == text
        and not _ABOUT_SELF.search(text)
        for text in replies
    )


def _without_reciting(dialogue: Dialogue) -> Dialogue:
    """Drop each exchange in which the reply brings up a fact that nobody asked about."""
    facts = [{word for word in words(fact) if len(word) > 3} for fact in dialogue.persona.facts]

    def recites(prompt: Line, reply: Line) -> bool:
        said = set(words(reply.text))
        return "?" not in prompt.text and any(fact and len(fact & said) >= RECITES * len(fact) for fact in facts)

    exchanges = zip(dialogue.turns[::2], dialogue.turns[1::2], strict=True)
    return Dialogue(persona=dialogue.persona, turns=[turn for pair in exchanges if not recites(*pair) for turn in pair])

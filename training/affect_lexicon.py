"""Making Mien's own lexicon: each word's expected affect under the classifier."""

import csv
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from simplemma import is_known, lemmatize

from nlg_server.affect.lexicon import COLUMNS, NEUTRAL, words
from nlg_server.emotion.classifier import Classifier
from personas.emotion import FEELINGS
from training.corpora import Corpora
from training.records import written_dialogues

MIN_COUNT = 2

# Each emotion's valence, arousal and dominance: model-written in whole numbers, and fitted to nothing.
# fmt: off
ANCHORS = {
    "afraid": (2, 7, 2), "angry": (2, 8, 6), "annoyed": (3, 5, 5), "anticipating": (7, 6, 6),
    "anxious": (3, 7, 3), "apprehensive": (4, 5, 3), "ashamed": (2, 4, 2), "caring": (8, 3, 6),
    "confident": (7, 5, 9), "content": (8, 2, 7), "devastated": (1, 6, 1), "disappointed": (3, 3, 4),
    "disgusted": (2, 6, 5), "embarrassed": (3, 6, 3), "excited": (8, 9, 7), "faithful": (7, 3, 7),
    "furious": (1, 9, 6), "grateful": (8, 4, 6), "guilty": (2, 5, 3), "hopeful": (7, 5, 6),
    "impressed": (8, 6, 5), "jealous": (3, 6, 4), "joyful": (9, 7, 7), "lonely": (2, 2, 2),
    "nostalgic": (6, 3, 5), "prepared": (7, 4, 8), "proud": (8, 6, 8), "sad": (2, 3, 3),
    "sentimental": (6, 3, 4), "surprised": (6, 8, 4), "terrified": (1, 9, 1), "trusting": (7, 3, 6),
}
# fmt: on


def make_lexicon(corpora: Corpora, classifier: Classifier, path: Path) -> None:
    """Rate the lemmas of the training dialogues, and write them with Warriner's columns."""
    texts = [text for each in corpora.empathetic("train") for text in each.utterances]
    texts += [turn.text for file in written_dialogues().values() for each in file for turn in each.turns]
    vocabulary = lemmas(texts)
    path.parent.mkdir(parents=True, exist_ok=True)
    ratings = expected_affect(vocabulary, classifier)
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = ([word, *(f"{value:.2f}" for value in vad)] for word, vad in zip(vocabulary, ratings, strict=True))
        csv.writer(file, lineterminator="\n").writerows([COLUMNS, *rows])


def lemmas(texts: Iterable[str]) -> list[str]:
    """List the lemmas of the dictionary words that come more than once."""
    counts: Counter[str] = Counter()
    for word, count in Counter(word for text in texts for word in words(text)).items():
        if word.isalpha() and is_known(word, "en"):
            counts[lemmatize(word, "en").lower()] += count
    return sorted(word for word, count in counts.items() if count >= MIN_COUNT and word.isalpha())


def expected_affect(vocabulary: Sequence[str], classifier: Classifier) -> np.ndarray:
    """Weigh the emotions' affect, and that of no emotion, by what the classifier reads in each word alone."""
    beliefs = [[*verdict.beliefs.values(), verdict.neutral] for verdict in classifier(vocabulary)]
    return np.array(beliefs) @ np.array([*(ANCHORS[emotion] for emotion in FEELINGS), NEUTRAL])

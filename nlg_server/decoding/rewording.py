"""Whether a rewording says what its source does. A task bot's numbers and names must survive."""

import re
from collections.abc import Sequence

from nlg_server.meaning import Meaning
from nlg_server.sentences import sentences

MAX_CHARACTERS = 600
CLOSE, FOLLOWS, CONTRADICTS = 0.3, 0.6, 0.5
# Numbers, codes, links and addresses: any run with a digit, an @, or a dot inside it.
_VALUE = re.compile(r"\d|@|\w\.\w")
_PUNCTUATION = "\"'“”‘’()[]*.,;:!?"


def is_faithful(source: str, reworded: str, keep: Sequence[str], meaning: Meaning) -> bool:
    """Check the letter, then the sense."""
    if _values(source) != _values(reworded) or ("?" in source and "?" not in reworded):
        return False
    required = [*(value for value in keep if value in source), *_names(source)]
    if not all(re.search(rf"(?<!\w){re.escape(value)}(?!\w)", reworded) for value in required):
        return False
    if meaning.closeness(source, [reworded])[0] < CLOSE:
        return False
    # Each sentence of the source must follow from the rewording, which may add some feeling but deny nothing.
    *forward, backward = meaning.infer([*((reworded, claim) for claim in sentences(source)), (source, reworded)])
    return backward.contradiction < CONTRADICTS and all(each.entailment >= FOLLOWS for each in forward)


def _values(text: str) -> set[str]:
    return {value for word in text.split() if _VALUE.search(value := word.strip(_PUNCTUATION))}


def _names(text: str) -> list[str]:
    """Find the capitalised words that don't open a sentence."""
    return [name for sentence in sentences(text) for name in re.findall(r"(?<=[\w,] )[A-Z]\w+", sentence)]

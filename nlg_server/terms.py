"""The words by which texts are matched."""

import re

from simplemma import lemmatize

MAX_READ, STEM = 4000, 6

_STOP = frozenset(
    """a about after again ago all also am an and any are as at be because been before being both but by can could d
    did didn do does doesn don dont down during each ever for from get got had has have he her here hers him his how i
    id if im in into is isn it its ive just ll m me more most much my myself no nor not now of off oh ok okay on once
    only or other our out over re really s she should so some still such t than that thats the their them then there
    these they this those to too u up ur us ve very was wasn we were what whats when where which while who whom whose
    why will with would yeah yes you your youre yours""".split()  # noqa: SIM905
)
_SPELLINGS = {"fav": "favorite", "fave": "favorite", "favourite": "favorite", "colour": "color", "bday": "birthday"}
_SPELLINGS |= {"bf": "boyfriend", "gf": "girlfriend", "bro": "brother", "sis": "sister", "movie": "film"}
_SPELLINGS |= {"mum": "mother", "mom": "mother", "dad": "father", "uni": "university"}


def terms(text: str) -> list[str]:
    """Give the stems of the words that carry meaning. A script without spaces is read in pairs of characters."""
    words = re.findall(r"[^\W_\u3040-\u9fff]+", lower := text[:MAX_READ].casefold())
    pairs = re.findall(r"(?=([\u3040-\u9fff]{2}))", lower)
    return [*(_stem(word[:30]) for word in words if word not in _STOP), *pairs]


def _stem(word: str) -> str:
    return lemmatize(_SPELLINGS.get(word, word), "en").casefold()[:STEM]

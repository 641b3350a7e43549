"""Temperaments: the everyday words for one, and the few traits that they come down to."""

import difflib
import re
from collections.abc import Iterable
from enum import StrEnum, auto

from personas.errors import PersonaError

MAX_FOUND = 4  # A longer list of traits says less about any of them.


class Trait(StrEnum):
    """A way of meeting things. `nlg_server/emotion/tables.py` says how each one answers."""

    CHEERFUL = auto()
    PLAYFUL = auto()
    WARM = auto()
    SENTIMENTAL = auto()
    CURIOUS = auto()
    CALM = auto()
    RESERVED = auto()
    SHY = auto()
    TIMID = auto()
    GLOOMY = auto()
    GRUMPY = auto()
    SARCASTIC = auto()
    PROUD = auto()
    BOLD = auto()
    FIERCE = auto()


# Each trait's other words, which include every emotion.
_SYNONYMS = {
    Trait.CHEERFUL: """joyful excited hopeful anticipating happy cheery bubbly sunny upbeat optimistic optimist jolly
        jovial merry chipper perky peppy energetic enthusiastic excitable lively hyper outgoing extroverted positive
        exuberant bouncy chatty talkative sociable""",
    Trait.PLAYFUL: """funny silly goofy witty mischievous cheeky teasing humorous whimsical quirky chaotic impish
        flirty flirtatious charming charismatic eccentric childish lighthearted light-hearted prankster joker sly""",
    Trait.WARM: """caring grateful trusting faithful kind gentle friendly sweet loving affectionate compassionate
        empathetic nurturing motherly fatherly supportive helpful generous loyal devoted protective tender kindly
        kind-hearted warm-hearted good-natured nice polite considerate thoughtful sincere honest earnest""",
    Trait.SENTIMENTAL: "nostalgic romantic wistful dreamy emotional sensitive poetic soft-hearted dramatic theatrical",
    Trait.CURIOUS: """impressed surprised inquisitive nosy nerdy geeky bookish studious scholarly naive innocent
        wide-eyed imaginative creative clever smart intelligent""",
    Trait.CALM: """content prepared chill relaxed easygoing easy-going laid-back mellow serene patient peaceful placid
        composed steady level-headed wise unflappable lazy sleepy carefree practical sensible""",
    Trait.RESERVED: """neutral stoic serious stern aloof cold distant formal logical rational analytical emotionless
        robotic professional detached taciturn mysterious quiet solemn strict no-nonsense calculating kuudere""",
    Trait.SHY: """embarrassed ashamed guilty bashful awkward introverted modest humble meek insecure self-conscious
        soft-spoken flustered demure coy clumsy dandere""",
    Trait.TIMID: """afraid terrified anxious apprehensive cowardly coward nervous fearful scared jumpy skittish paranoid
        worried worrier neurotic cautious wary panicky jittery craven superstitious""",
    Trait.GLOOMY: """sad devastated lonely disappointed melancholy melancholic pessimistic pessimist morose glum mopey
        brooding sombre somber depressed mournful dour weary world-weary sullen""",
    Trait.GRUMPY: """annoyed disgusted jealous grouchy cranky irritable gruff surly crabby cantankerous moody impatient
        bitter rude blunt prickly crotchety curmudgeon curmudgeonly stubborn bad-tempered mean tsundere""",
    Trait.SARCASTIC: """snarky sardonic dry wry deadpan cynical cynic ironic sassy sharp-tongued dry-witted jaded snide
        mocking sceptical skeptical""",
    Trait.PROUD: """arrogant vain smug cocky haughty pompous boastful conceited snobbish snobby regal bossy egotistical
        narcissistic imperious ambitious competitive spoiled spoilt villainous evil""",
    Trait.BOLD: """confident brave courageous fearless daring heroic valiant determined tough assertive gallant noble
        resolute dauntless intrepid adventurous""",
    Trait.FIERCE: """angry furious brawler hot-headed hotheaded hot-tempered short-tempered fiery aggressive feisty
        reckless wild violent bloodthirsty belligerent rowdy brash impulsive ruthless savage scrappy daredevil""",
}
TRAITS = {word: trait for trait, words in _SYNONYMS.items() for word in (trait.value, *words.split())}

_FILLER = re.compile("an?|and|but|yet|or|very|quite|rather|bit|little|slightly|somewhat|mostly|often|always")
_WORD = re.compile(r"[^\s,;./\[\]()&+\"]+")
_DENIED = re.compile(r"\b(?:not|never|no|hates?|dislikes?|without)\s[^,.;\n]*|n['’]t\s[^,.;\n]*|\b\w+ of\b")


def read_temperament(entries: Iterable[object]) -> tuple[str, ...]:
    """Read a temperament as a person types it, and refuse a word that would do nothing."""
    typed = dict.fromkeys(word for entry in entries for word in _WORD.findall(str(entry).lower()))
    words = tuple(word for word in typed if not _FILLER.fullmatch(word))
    if unknown := next((word[:40] for word in words if word not in TRAITS), None):
        close = difflib.get_close_matches(unknown, TRAITS, 1, 0.8)
        hint = f" Did you mean {close[0]}?" if close else ""
        raise PersonaError(f"Unknown temperament {unknown!r}.{hint} Use an emotion, or words like: {', '.join(Trait)}.")
    return words


def temperament_in(text: str) -> list[str]:
    """Find a temperament in prose: the first word for each trait, passing over "not shy" and "afraid of mice"."""
    found: dict[Trait, str] = {}
    for word in re.findall(r"[a-z]+(?:-[a-z]+)*", _DENIED.sub("", text.lower())):
        if word in TRAITS:
            found.setdefault(TRAITS[word], word)
    return [*found.values()][:MAX_FOUND]

"""Telling, by English grammar, what a message asks of memory."""

import re
from collections.abc import Collection
from typing import NamedTuple

from nlg_server.terms import terms
from personas.sentences import sentences

MAX_READ = 600

_SHORT_FORMS = {
    r"\b(what|who|where|when|how)'?s\b": r"\1 is",
    r"\bwh?[au]t\b": "what",
    r"\bu\b": "you",
    r"\bur\b": "your",
    r"\bi'?m\b": "i am",
    r"\bi'?ve\b": "i have",
}
_WH = r"(?:what|which|who|whom|whose|where|when|how)"
_LEAD = r"(?:^|[,:;-] ?|^(?:\w+ ){1,2})"
_QUESTION = re.compile(
    rf"\?|{_LEAD}(?:{_WH}|why|remind me|tell me|(?:do|did|have|am|was) i|(?:do|did|can) you)\b|^(?:you )?remember\b"
)
_TOLD = re.compile(
    r"\byou (?:\w+ )?(?:know|remember) about me\b"
    r"|\b(?:did|have|had) (?:i|we) (?:\w+ )?(?:tell|told|say|said|mention|talk|discuss|recommend)"
    r"|\b(?:i|we) (?:said|told you|mentioned|talked about)\b"
    r"|\bremind me (?!(?:not )?to\b|.*\byour?\b|in\b|at\b|tomorrow|later)"
    r"|(?:^|\byou (?:\w+ )?)(?:remember|recall) (?!to\b|that\b|when\b|i\b).*\b(?:i|me|my|we|our)\b"
)
_OWN_FACT = re.compile(
    rf"\b(?:what|which|who|where|when|how (?:many|much|old|tall|long|often)|how(?= did))\b(?: \w+){{0,4}}? "
    r"(?:(?:do|did|am|was|have|are|were|don'?t|can'?t) (?:i|we)"
    r"|(?:is|are|was|were|does|did|do) (?:the \w+ of )?(?:my|our))\b"
    rf"|\byou know (?:{_WH} (?:\w+ ){{0,3}}(?:i|my)|my)\b"
    rf"|{_LEAD}do i (?:have|own|like|play|eat|drink|work|live|speak)\b(?! to\b)"
    r"|\bwhat (?:is|was) the .*\b(?:i|my)\b(?<!for my)|\bwho \w+ (?:me|my)\b"
)
_ADVICE = re.compile(
    r"\b(?:should|could|would|can(?!'t)|shall|will|might|must"
    r"|need|supposed|meant|gonna|wrong|right|options?|chances?|odds"
    r"|best (?!friend|mate)|problem|point|purpose|thinking|missing|mean|deserve|next (?:step|move)|think|guess|if|way"
    r"|here|this(?! week| month| year)|these|kidding|even|owe|worth|weather|horoscope|how often do)\b"
    r"|\bwhat do (?:i|we) do\b(?! for| on)"
    r"|\bdo (?:i|we) (?:say|tell|get|find|start|begin|put|make|wear|buy|cook|go(?! to| on)|know"
    r"|use to|sign|write|plant|give|bring|see)\b"
    r"|\b(?:am i|are we) (?:doing|going to|to)\b|\b(?:who|where|what) (?:am i|are we|were we|was i)\W*$"
)
_PERSONA_SAID = re.compile(r"\byou (?:\w+ )?(?:say|said|tell me|told|mention|recommend|suggest|promis|call|g[ai]ve me)")
_FRAME = set(
    terms(
        "remember recall remind tell say mention know talk ask question message first last earlier today yesterday "
        "kind type sort thing many much hey please wait anyway way btw lol haha actually exactly recently "
        "anything something prove listen forget bet"
    )
)
_REQUEST = re.compile(
    rf"^(?:\w+,? )?(?:{_WH}|why|(?:do|did|have|are|can|could|would|will|should|am) (?:you|i)|is (?:it|there)|let'?s"
    r"|(?:give|tell|write|remind|show|teach) me)\b[^,]*$|^[^,]*\?$"
)


class Question(NamedTuple):
    """What a message is. `text` is its question if it has one, and `subject` has that text's telling terms."""

    text: str
    subject: frozenset[str]
    asks: bool = False
    own: bool = False  # Only its author's own words can answer it.
    recollects: bool = False  # Only something said before can answer it, so any other answer is made up.
    of_persona: bool = False
    of_past: bool = False  # It asks what the persona once said.

    @property
    def present(self) -> bool:
        """Whether it asks how things are now."""
        return not re.search(
            r"(?i)\b(?:did(?! i (?:say|tell|mention))|was|were|used? to|before|previous|old (?!is|am|are)|first)\b",
            self.text,
        )

    @property
    def about_me(self) -> bool:
        """Whether it asks for all that is known of its author."""
        return bool(re.search(r"(?i)\babout (?:me|myself)\b", self.text))

    @property
    def is_name(self) -> bool:
        """Whether it asks for its author's name."""
        return bool(re.search(r"(?i)\bmy name\b", self.text))


def read_question(message: str, others: Collection[str] = (), in_scene: bool = False) -> Question:
    """Read a message. `others` names the other members. In a scene, "what do I see?" is for the persona to invent."""
    message = message[-MAX_READ:].replace("’", "'")
    asked = [each for line in message.splitlines() for each in sentences(line) if _QUESTION.search(_plain(each))]
    if not asked:
        return Question(message, frozenset(terms(message)))
    text = " ".join(asked[-2:])
    plain, subject = _plain(text), frozenset(terms(text)) - _FRAME
    parts = [_plain(each) for each in asked[-2:]]
    names_other = any(re.search(rf"(?i)(?<!\w){re.escape(name)}(?!\w)", text) for name in others if len(name) > 1)
    told = bool(_TOLD.search(plain))
    own_fact = any(_OWN_FACT.search(each) and not _ADVICE.search(each) for each in parts)
    if _PERSONA_SAID.search(plain) and not (told or own_fact):
        return Question(text, subject, True, of_persona=True, of_past=True)
    to_persona = bool(re.search(r"\b(?:you|your|yours)\b", re.sub(r"\byou (?:remember|recall|know)\b", "", plain)))
    of_other = names_other and bool(re.search(rf"\b{_WH}\b", plain)) and not to_persona and not _ADVICE.search(plain)
    # In "remember my interview? I got it!", the question only leads up to the news.
    leads_up = "remember" in plain and not message.rstrip().endswith(asked[-1])
    recollects = (told or ((own_fact or of_other) and not in_scene)) and not leads_up
    own = (told or own_fact) and not names_other and not in_scene and not re.search(r"\bwe\b", plain if told else "")
    return Question(text, subject, True, own, recollects, to_persona and not recollects)


def is_request(sentence: str) -> bool:
    """Tell whether a sentence only asks for something, and so tells nothing."""
    return bool(_REQUEST.search(_plain(sentence)))


def _plain(text: str) -> str:
    text = text.lower()
    for short, full in _SHORT_FORMS.items():
        text = re.sub(short, full, text)
    return text

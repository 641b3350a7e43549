"""Telling, by English words, what an earlier line can answer, and what it replaces."""

import re

from nlg_server.memory.questions import MAX_READ, Question
from nlg_server.terms import terms

STATEMENT = 3  # The fewest words that state anything.

_SELF = re.compile(
    r"(?i)(?<!\bdo )(?<!\bshould )(?<!\bcan )\b(?:i|im|ive|my|we|our|fav\w*)\b"
    r"|(?<!\bgive )(?<!\btell )(?<!\bwrite )\bme\b"
    r"|^(?:just |finally |currently )?(?:been|got|\w{3,}ed|bought|sold|met|quit|left|can't stand)\b"
)
_GROUPS = {  # For each word, the others that may stand for it.
    "brother sister": "sibling twin",
    "son daughter": "kid child baby boy girl eldest youngest",
    "wife husband boyfriend girlfriend": "partner spouse marry fiance",
    "kid child": "kid child son daughter baby boy girl twin",
    "mother": "mama mam parent",
    "father": "papa parent",
    "grandma grandmother": "grandma grandmother granny nan nana gran",
    "grandpa grandfather": "grandpa grandfather grandad granddad",
    "dog": "puppy pup doggo greyhound beagle labrador lab retriever terrier "
    "spaniel poodle husky corgi collie pug shepherd dachshund",
    "cat": "kitten kitty tabby",
    "niece nephew aunt uncle cousin hamster neighbor landlord": "",
}
_KIN = {word: {word, *terms(others)} for words, others in _GROUPS.items() for word in terms(words)}
_NEEDS = _KIN | {terms("favourite")[0]: set(terms("favourite love best like fan obsessed adore prefer enjoy"))}
_TIME = re.compile(
    r"(?i)\d|\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun|yester|to)days?|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
    r"|tomorrow|tmr|tonight|week|month|year|spring|summer|autumn|fall|winter|morning|evening|night|noon|after|before"
    r"|when|since|christmas|easter|halloween)"
)
_RELATIVES = set().union(*_KIN.values(), terms("friend boss roommate"))
_CHANGES = {  # The words of a question, and those of the news that may change its answer.
    "": r"nowadays|these days|no longer|any ?more|instead|switched|swapped|replaced|sold|traded|correction|gave up",
    r"live|city|town|country|home|address": r"moved|moving|relocated|left|settled",
    r"work|job|living|stud|school|employer|company": r"quit|left|promoted|transferred|started|fired|hired|retired",
    r"when|day|time|date": r"moved|postponed|rescheduled|pushed|cancell?ed",
    r"old|age": r"turned",
    r"name|call": r"renamed|go by",
    r"girlfriend|boyfriend|partner|dating|single": r"broke up|split|dumped",
}
_FAINT = "now|new|actually|changed?|update|dropped"  # These count only in a text that shares a word with the subject.
_ANY_CHANGE = re.compile(rf"(?i)\b(?:{_FAINT}|{'|'.join(_CHANGES.values())})\b")


def tells_of_self(text: str) -> bool:
    """Tell whether a text says something of its author, with "I" or with that left out, as in "got a cat"."""
    return bool(_SELF.search(text[:MAX_READ]))


def tells_of_change(text: str) -> bool:
    """Tell whether a text may replace some earlier news."""
    return bool(_ANY_CHANGE.search(text[:MAX_READ]))


def could_answer(question: Question, text: str) -> bool:
    """Tell whether a text has the relative, pet, liking or time that is asked for. A reranker blurs those."""
    if (
        re.search(r"(?i)^when|\bwh(?:at|ich) (?:day|month|date)\b", question.text)
        and question.present
        and not _TIME.search(text)
    ):
        return False
    said = set(terms(text))
    return len(text.split()) >= STATEMENT and all(
        others & said for word, others in _NEEDS.items() if word in question.subject
    )


def is_about_another(question: Question, text: str) -> bool:
    """Tell whether a text is about a relative, as in "my sister lives in Paris", where a question is about "I"."""
    subject = re.match(r"(?i)\W*(?:my|our) (\w+(?: \w+)?)", text)
    asks_of_self = re.search(r"(?i)\b(?:do|am|did) i (?!have|say|tell)|\bmy (?:job|name|age|birthday)", question.text)
    return bool(subject and asks_of_self and _RELATIVES.intersection(terms(subject[1])) - question.subject)


def changes_answer(question: Question, text: str, earlier: str) -> bool:
    """Tell whether a text has the words of news that would change an earlier answer to a question."""
    if re.search(r"(?i)\b(?:name|called)\b", question.text) and not re.search(r"(?i)name|call|go by|\bnew\b", text):
        return False
    cues = "|".join(news for asked, news in _CHANGES.items() if re.search(rf"(?i)\b(?:{asked})", question.text))
    subject = question.subject.union(terms(earlier), terms("job") if "work" in question.subject else ())
    if subject.intersection(terms(text)) - set(terms(_FAINT)):
        cues += f"|{_FAINT}"
    return bool(re.search(rf"(?i)\b(?:{cues})\b", text)) and not is_about_another(question, text)

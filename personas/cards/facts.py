"""A card's description, personality and scenario as facts, with the most defining first."""

import re
from collections.abc import Iterable

from personas.cards.macros import USER
from personas.cards.prose import MAX_FACT, split_facts
from personas.cards.traits import LABELLED, plain_traits
from personas.temperament import temperament_in

FIRST_FACTS = 3

# In the order in which they open the prompt. Looks and tags come after all that.
_LEADING = ("description", "voice", "personality", "scenario")
_LABELS = {
    "voice": re.compile(r"(?i)\b(?:speech|voice|accent|dialect|catchphrases?|mannerisms?)\b"),
    "personality": re.compile(r"(?i)\b(?:personality|persona|mind|traits|temperament)(?: is)?$"),
    "scenario": re.compile(r"(?i)^scenario$"),
    "looks": re.compile(r"(?i)\b(?:appearance|body|looks|features|clothes|clothing|outfit|hair|eyes|height|weight)$"),
    "tags": re.compile(r"(?i)^(?:tags|genres?|style)$"),
}
_VOICE = re.compile(
    r"(?i)\b(?:(?:speak|talk)s? (?:in|with|like|only|very|\w+ly)|(?:cannot|can['’]t|never|not) (?:speak|talk)s?"
    r"|can only (?:say|make|communicate)\w*|third person|mute|accent|slang|stutters?|lisp)\b"
)
_SHORT_ITEM = re.compile(r"([^:]{1,100}: )([^:.!?]{1,40})")
_YOU = re.compile(r"(?i)\byou(r|(?: are|['’]re| were| have|['’]ve))?\b")
_AFTER_USER = {"": "", "r": "'s", "are": " is", "re": " is", "were": " was", "have": " has", "ve": " has"}


def card_facts(name: str, description: str, personality: str, scenario: str) -> list[str]:
    """Put the opening of each kind of fact first, so that a long description doesn't crowd out the others."""
    traits = split_facts(plain_traits(personality))
    traits = [fact if _stands_alone(fact) else f"{name}'s personality: {fact}" for fact in traits]
    lines = plain_traits(description).splitlines()
    described = [line for line in lines if _kind(line) != "scenario"]
    scenario = "\n".join([plain_traits(scenario), *(line for line in lines if _kind(line) == "scenario")])
    facts = [
        *_with_kinds(described, name),
        *(("personality" if (kind := _kind(fact)) == "description" else kind, fact) for fact in _merged(traits)),
        *(("scenario", fact) for fact in split_facts(_about_user(scenario, name))),
    ]
    first = [fact for leading in _LEADING for fact in [fact for kind, fact in facts if kind == leading][:FIRST_FACTS]]
    return _without_repeats([*first, *(fact for _, fact in sorted(facts, key=lambda each: each[0] == "tags"))])


def card_temperament(facts: Iterable[str], personality: str) -> tuple[str, ...]:
    """Find a temperament in a card's personality, and in the description's lists of the same."""
    return tuple(temperament_in("\n".join([personality, *(fact for fact in facts if _kind(fact) == "personality")])))


def _with_kinds(lines: list[str], name: str) -> list[tuple[str, str]]:
    """Split a description. Every sentence of a line that has a label is of the label's kind."""
    needless_label = re.compile(rf"^{re.escape(name)}['’]s [Pp]ersona: (?={re.escape(name)})")
    only_the_name = {f"{label}: {name}".casefold() for label in ("name", "character")}
    lines = [needless_label.sub("", line) for line in lines if line.casefold() not in only_the_name]
    labelled = ((_kind(found[1] + ": ..."), line) for line in lines if (found := LABELLED.match(line)))
    kinds = {fact: kind for kind, line in labelled if kind != "description" for fact in split_facts(line)}
    return [(kinds.get(fact) or _kind(fact), fact) for fact in _merged(split_facts("\n".join(lines)))]


def _merged(facts: list[str]) -> list[str]:
    """Join short items in a row that have one label, as a bulleted list's do."""
    merged = [""]
    for fact in _without_repeats(facts):
        item, last = _SHORT_ITEM.fullmatch(fact), merged[-1]
        if item and last.startswith(item[1]) and last[-1].isalnum() and len(last) + len(item[2]) + 2 <= MAX_FACT:
            merged[-1] += f", {item[2]}"
        else:
            merged.append(fact)
    return merged[1:]


def _kind(fact: str) -> str:
    label = found[1] if (found := LABELLED.match(fact)) else ""
    unlabelled = "voice" if _VOICE.search(fact) else "description"
    return next((kind for kind, pattern in _LABELS.items() if pattern.search(label)), unlabelled)


def _about_user(scenario: str, name: str) -> str:
    """Name the user where a scenario calls them "you", which a model takes to mean itself."""
    is_the_character = re.search(rf"(?i)(?:\bare|['’]re|\bas|\bplay|\bname is) {re.escape(name)}(?!['’])", scenario)
    if name not in scenario or is_the_character or any(mark in scenario for mark in (USER, '"', "“")):
        return scenario
    return _YOU.sub(lambda found: USER + _AFTER_USER[(found[1] or "").lower().lstrip(" '’")], scenario)


def _stands_alone(text: str) -> bool:
    """Tell a sentence, or a list with a label, from a bare list of traits."""
    return bool(LABELLED.match(text)) or (len(text.split()) > 2 * text.count(",") + 2 and not text[0].islower())


def _without_repeats(facts: list[str]) -> list[str]:
    kept: dict[str, str] = {}
    for fact in facts:
        kept.setdefault(fact.casefold().rstrip("."), fact)
    return list(kept.values())

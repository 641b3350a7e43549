"""Trait lists in W++, PList, square-bracket and JSON style, as plain lines such as `Likes: tea, rain`."""

import re
from collections.abc import Iterator

from personas.cards.macros import HELD_USER, USER

LABELLED = re.compile(r"([^:.!?]{1,100}): (.+)")
COMMA = re.compile(r", (?![^()]{0,200}\))")

_QUOTED = r'["“]([^"“”\n]*+)["”]'
_QUOTED_LIST = re.compile(rf"(?:{_QUOTED}[ +,]*+)++")
_WRAPPED_LIST = re.compile(r'(?<=[,+(]) *+\n *+(?=["“][^"”\n]*+["”](?! ?:))|(?<=["”]) *+\n *+(?=[+)])|(?<=\+)\n')
_WRAPPED_ITEMS = re.compile(r"(?<=,)\n *+(?=[^\n:=(]{1,200}(?:\n|$))")
_BRACKETED = re.compile(r"\[[^\[\]]*+\]")
_ATTRIBUTE = re.compile(  # Mind("dry" + "brave"), or Age(41).
    r"(?:^|(?<=[\[{)])|(?<=\"\)[,;+]))[ \t]*+(?P<label>\w[\w '’/&\0-]{0,59}?)"
    r"(?: ?\((?P<quoted>(?:[ +,]*+[\"“][^\"“”\n]*+[\"”])++) *+\)[,;+]?|\((?P<bare>[^()\n]++)\)(?!,))"
    r"(?= *+(?:[\[\]{}]|$|\w[\w '’/&-]{0,59}\())",
    re.MULTILINE,
)
_OWN_BRACKETS = re.compile(r"(?:^|(?<=[.!?\]])) *+(\[[^\[\]\n:=]{1,100}[:=][^\[\]\n]*+\])", re.MULTILINE)
_LABEL = r"""[^:=;.!?\[\](){}<>*"“”]{1,100}?"""
_ENTRY = re.compile(rf'["“]?({_LABEL})["”]? ?(?:(?<!\d):(?!//)|(?<=...)=|(?=\[[^,+]*+[,+].*\]$)|\+(?= ?"))\s*(.+)')
_NEXT_ENTRY = re.compile(rf'(?:;|(?<=["\]]),)(?= ?["“]?{_LABEL}["”]? ?[:=])')
_EQUALS = re.compile(r"(?:[^\s:=]++ ?){1,3}=")
_BOLD_LABEL = re.compile(r"^( *+(?:[-*] )?)\*\*([^*:\n]{1,60})(?::\*\*|\*\*:)(?= \S)", re.MULTILINE)
_HEADING = re.compile(r"\[[\w '\0]{1,40}\]")


def plain_traits(text: str) -> str:
    """Give each list a line of its own, without the brackets, quotes and repeats. Prose stays as it is."""
    text = text.replace(USER, HELD_USER).replace("\xa0", " ")
    text = _BOLD_LABEL.sub(r"\1\2:", _WRAPPED_LIST.sub(" ", text))
    text = _BRACKETED.sub(lambda found: _WRAPPED_ITEMS.sub(" ", found[0]), text)
    text = _ATTRIBUTE.sub(lambda found: f"\n[{found['label']}: {found['quoted'] or found['bare']}]\n", text)
    lines = _OWN_BRACKETS.sub(r"\n\1\n", text).splitlines()
    return "\n".join(plain for line in lines for plain in _lines(line.strip())).replace(HELD_USER, USER)


def _lines(line: str) -> Iterator[str]:
    bare = line if _HEADING.fullmatch(line) else _unwrapped(line)
    entries = _NEXT_ENTRY.split(bare) if _ENTRY.match(bare) else [bare]
    is_list = bare != line or len(entries) > 1 or line.endswith(";")
    for entry in map(str.strip, entries):
        found = _ENTRY.fullmatch(entry)
        value = _unwrapped(found[2]) if found else entry
        if (
            is_list
            or _QUOTED_LIST.fullmatch(value)
            or (found and (" + " in value or value != found[2] or _EQUALS.match(entry)))
        ):
            yield f"{found[1].strip()}: {_items(value)}" if found else _items(value)
        else:
            yield entry


def _unwrapped(text: str) -> str:
    """Take off brackets that enclose the whole, or whose partners are on other lines."""
    for opening, closing in ("[]", "{}") * 2:
        surplus, ended = text.count(opening) - text.count(closing), text.rstrip(" ,;")
        if surplus > 0 and text.startswith(opening):
            text = text[1:].strip()
        elif surplus > 0 and text.endswith(opening):
            text = text[:-1].strip()
        elif surplus < 0 and ended.endswith(closing):
            text = ended[:-1].strip()
        elif text.startswith(opening) and ended.endswith(closing) and text.find(opening, 1) < text.find(closing):
            text = ended[1:-1].strip()
    return text


def _items(value: str) -> str:
    value = value.rstrip(" ,;")
    if _QUOTED_LIST.fullmatch(value):
        items = [item.strip() for item in re.findall(_QUOTED, value)]
        if any(item.endswith((".", "!", "?")) for item in items):  # Sentences, or one saying.
            return value if len(items) == 1 else " ".join(re.sub(r"(?<=\w)$", ".", item) for item in items)
    elif value.endswith((".", "!", "?")):
        return value
    else:
        items = COMMA.split(re.sub(r"(?<=\w)\(", " (", value.replace(" + ", ", ")))
    return ", ".join({item.casefold(): item for item in items if item}.values())

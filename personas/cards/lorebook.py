"""Lorebooks, in a card or alone, as SillyTavern, Agnai, RisuAI and NovelAI write them."""

import re
from dataclasses import dataclass
from typing import Any

from personas.cards.chats import find_chats
from personas.cards.knowledge import as_knowledge
from personas.cards.macros import Macros
from personas.cards.traits import plain_traits
from personas.cards.values import fields_of, is_on, texts
from personas.errors import PersonaError
from personas.fields import as_list

_ALIASES = {
    **dict.fromkeys(("key", "keywords"), "keys"),
    **dict.fromkeys(("keysecondary", "secondkey"), "secondary_keys"),
    **dict.fromkeys(("entry", "text"), "content"),
    **dict.fromkeys(("alwaysactive", "forceactivation"), "constant"),
    "casesensitive": "case_sensitive",
    "useregex": "use_regex",
}
_DECORATOR = re.compile(r"^@@.*\n?", re.MULTILINE)
_SLASHED_PATTERN = re.compile(r"/.+/[a-z]*")
_PATTERN_SIGN = re.compile(r"[\\|\[(*+?^$]")


@dataclass(frozen=True)
class LorebookReader:
    """Reads lore for the character of these `names`, and adds to `skipped` the text and keys that it leaves out."""

    macros: Macros
    names: list[str]
    skipped: list[str]

    def read(self, book: Any) -> list[dict[str, Any]]:
        """Give the fields of each entry. Order, depth and budgets are Mien's own to set."""
        entries = fields_of(book, "character_book").get("entries", [])
        if isinstance(entries, dict):  # SillyTavern's own lorebooks number their entries.
            entries = list(entries.values())
        if not isinstance(entries, list):
            raise PersonaError("A lorebook's entries should be a list.")
        lore = (self._entry(fields_of(entry, "A lore entry", _ALIASES)) for entry in as_list(entries))
        return [entry for entry in lore if entry]

    def _entry(self, entry: dict[str, Any]) -> dict[str, Any] | None:
        if not is_on(entry.get("enabled", True)) or is_on(entry.get("disable")):
            self.skipped.append("disabled lore entries")
            return None
        content = self._content("\n".join(texts(entry.get("content", []), "A lore entry's content")))
        if not content or is_on(entry.get("constant")):
            return {"content": content} if content else None
        trigger = self._trigger(entry)
        if not trigger["keys"]:
            self.skipped.append("lore entries without a usable key")
            return None
        return {**trigger, "content": content}

    def _content(self, written: str) -> str:
        text, decorators = _DECORATOR.subn("", written)
        self.skipped.extend(["lore decorators"] * bool(decorators))
        text = self.macros.expand(text).strip()
        chats = find_chats(text, self.names)
        if not chats.examples or chats.unanswered:
            return _plain(text)
        told = [as_knowledge(each["user"], each["reply"], " ".join(self.names)) for each in chats.examples]
        self.skipped.extend("stage directions in lore" for _, was_cut in told if was_cut)
        return "\n".join([_plain(chats.rest), *(knowledge for knowledge, _ in told)]).strip()

    def _trigger(self, entry: dict[str, Any]) -> dict[str, Any]:
        # SillyTavern keeps some of an entry's settings among its extensions.
        settings = fields_of(entry.get("extensions", {}), "A lore entry's extensions") | entry
        secondary = self._keys(entry, "secondary_keys") if is_on(entry.get("selective")) else []
        if secondary and settings.get("selectivelogic", "0") != "0":
            self.skipped.append("secondary lore keys with NOT or ALL logic")
            secondary = []
        keys, case_sensitive = self._keys(entry, "keys"), is_on(settings.get("case_sensitive"))
        return {"keys": keys, "secondary_keys": secondary, "case_sensitive": case_sensitive}

    def _keys(self, entry: dict[str, Any], name: str) -> list[str]:
        """Keep the plain words. A pattern from a stranger is never run."""
        keys = texts(as_list(entry.get(name, []), ","), f"A lore entry's {name}")
        patterns = {key for key in keys if _SLASHED_PATTERN.fullmatch(key)}
        if is_on(entry.get("use_regex")):
            patterns.update(filter(_PATTERN_SIGN.search, keys))
        self.skipped.extend(["lore keys that are regular expressions"] * bool(patterns))
        return as_list([self.macros.expand(key) for key in keys if key not in patterns])


def _plain(text: str) -> str:
    return "\n".join(filter(None, plain_traits(text).splitlines())) if text.startswith("[") else text

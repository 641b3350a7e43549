"""Character Cards V1, V2 and V3, their relatives, and lorebooks, as a persona's fields."""

from contextlib import suppress
from typing import Any

from personas.cards.chats import Chats, find_chats, read_chats
from personas.cards.export import chat_text
from personas.cards.facts import card_facts, card_temperament
from personas.cards.lorebook import LorebookReader
from personas.cards.macros import Macros
from personas.cards.values import fields_of, is_text, texts
from personas.errors import PersonaError
from personas.fields import MAX_PASSAGE, as_list, non_blank, one_line, paragraphs
from personas.persona import MAX_EXAMPLES, Persona

# What Pygmalion, text-generation-webui and Agnai call the same fields.
_ALIASES = {
    "char_name": "name",
    **dict.fromkeys(("char_persona", "context"), "description"),
    "world_scenario": "scenario",
    **dict.fromkeys(("char_greeting", "greeting"), "first_mes"),
    **dict.fromkeys(("example_dialogue", "samplechat", "examples"), "mes_example"),
    "alternategreetings": "alternate_greetings",
    "systemprompt": "system_prompt",
    "posthistoryinstructions": "post_history_instructions",
    "characterbook": "character_book",
}
_MARKS = {"spec", "data", "entries", "persona", "description", "personality", "scenario", "first_mes", "mes_example"}
_MARKS |= _ALIASES.keys() - Persona.model_fields.keys() - {"greeting"}
_SPECS = ("chara_card", "tavern_ai", "lorebook")
# These describe the file or its place in a collection. No application shows them to a model, so they aren't reported.
_BOOKKEEPING = {
    *("spec", "spec_version", "kind", "id", "_id", "userid", "public_id", "public_id_short", "metadata", "source"),
    *("creator", "creator_notes", "creator_notes_multilingual", "creatorcomment", "user_name", "user_name_view"),
    *("character_version", "characterversion", "short_description", "tags", "categories", "nsfw", "online", "chub"),
    *("avatar", "chat", "fav", "favorite", "talkativeness", "culture", "visualtype", "createdat", "updatedat"),
}
_LONG_GREETING = 300


def is_card(document: dict[str, Any]) -> bool:
    """Tell a card or a lorebook from a persona in Mien's own format."""
    names = non_blank(document).keys()
    return "facts" not in names and not _MARKS.isdisjoint(names)


def card_data(document: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """Give a card's own fields, and the names of others beside them. A lorebook is a card with nothing else."""
    outer = non_blank(document)
    if not str(outer.pop("spec", _SPECS[0])).lower().startswith(_SPECS):
        raise PersonaError("Its spec isn't a character card's or a lorebook's, such as chara_card_v2.")
    outer.pop("spec_version", None)
    if outer.get("type") == "risu" and isinstance(outer.get("data"), list):
        outer = {"entries": outer["data"]}
    # V2 and V3 writers repeat V1's fields outside `data`, sometimes as a notice to upgrade.
    inner = fields_of(outer.pop("data", {}), "data")
    if not (data := inner or outer):
        raise PersonaError("The card has no character in it.")
    if "entries" in data and data.keys().isdisjoint(("first_mes", "personality", "character_book")):
        return {"name": data.get("name"), "character_book": data}, []
    return data, sorted(outer.keys() - data.keys())


def read_card(document: dict[str, Any], new_name: str, default_name: str) -> tuple[dict[str, Any], list[str]]:
    """Give a persona's fields, and the parts of the card that they leave out, with what matters most first."""
    data, beside = card_data(document)
    card = _Card(data, new_name, default_name)
    fields = card.fields()
    return fields, card.unused + _worth_reporting(beside)


class _Card:
    """Takes each field out as it is used, so that the rest can be reported."""

    def __init__(self, fields: dict[str, Any], new_name: str, default_name: str) -> None:
        self._left = fields_of(fields, "The card", _ALIASES)
        self._left.pop("assets", None)  # The reader of avatars reports on these.
        extensions = self._left.pop("extensions", {})
        self._extensions = non_blank(extensions) if isinstance(extensions, dict) else {}
        name, nickname = one_line(self._take("name")), one_line(self._take("nickname"))
        self._name = new_name or name or nickname or default_name
        self._called = new_name or nickname or self._name
        self._names = [each[:200] for each in (self._called, self._name, name, nickname)]
        self._macros = Macros(self._called)
        self._skipped: list[str] = []

    @property
    def unused(self) -> list[str]:
        """List the parts of the card that `fields` left out."""
        macros = (f"the macro {{{{{name}}}}}" for name in self._macros.unknown)
        extensions = (f"extensions.{name}" for name in _worth_reporting(list(self._extensions)))
        return [*self._skipped, *_worth_reporting(list(self._left)), *macros, *extensions]

    def fields(self) -> dict[str, Any]:
        """Give the persona's fields."""
        greetings = [self._take("first_mes"), *texts(self._left.pop("alternate_greetings", []), "alternate_greetings")]
        greetings = as_list([self._macros.expand(greeting) for greeting in greetings])
        # A card shows how it wants to be played by its greeting.
        length = "long" if greetings and len(greetings[0]) > _LONG_GREETING else "short"
        exported = self._extension("mien")
        own = {name: exported[name] for name in exported.keys() & {"temperament", "length"}}
        own |= {name: self._left.pop(name) for name in self._left.keys() & {"temperament", "length"}}
        fields = {"name": self._name, "greetings": greetings, "length": length, "lore": self._lore()}
        return fields | self._instructions() | (self._as_exported(exported) or self._facts_and_examples()) | own

    def _take(self, name: str) -> str:
        return "\n".join(texts(self._left.pop(name, []), name))

    def _take_optional(self, name: str) -> str:
        """Take a field that the persona can do without. If it isn't text, it stays to be reported."""
        return self._take(name) if is_text(self._left.get(name)) else ""

    def _extension(self, name: str) -> dict[str, Any]:
        found = self._extensions.pop(name, {})
        return found if isinstance(found, dict) else {}

    def _as_exported(self, exported: dict[str, Any]) -> dict[str, Any]:
        """Take back the facts and examples of Mien's own export, unless another program has edited the card since."""
        with suppress(KeyError, ValueError):
            own = Persona(name="Exported", facts=exported["facts"], examples=exported["examples"])
            written = {"description": "\n".join(own.facts), "mes_example": chat_text(own.examples)}
            names = (*written, "personality", "scenario")
            if all(self._left.get(name, "") == written.get(name, "") for name in names):
                self._left = {name: value for name, value in self._left.items() if name not in written}
                return {"facts": own.facts, "examples": own.examples}
        return {}

    def _facts_and_examples(self) -> dict[str, Any]:
        chats = read_chats(self._macros.expand(self._take_optional("mes_example")), self._names)
        self._skipped += ["notes among the example chats"] * bool(chats.rest)
        written = (self._description(), self._take("personality"), self._take("scenario"))
        prose = [find_chats(self._macros.expand(text), self._names) for text in written]
        facts = card_facts(self._called, *(each.rest for each in prose))
        temperament = card_temperament(facts, prose[1].rest)
        return {"facts": facts, "temperament": temperament, "examples": self._examples([chats, *prose])}

    def _description(self) -> str:
        """Take the description. Agnai's is a note for readers, and its `persona` is what the model gets."""
        persona = self._left.get("persona")
        if isinstance(persona, dict):
            attributes = fields_of(self._left.pop("persona").get("attributes") or {}, "persona.attributes")
            return "\n".join(_attribute(label, texts(values, "persona")) for label, values in attributes.items())
        return "\n".join([self._take_optional("persona"), self._take("description")])

    def _examples(self, found: list[Chats]) -> list[dict[str, str]]:
        self._skipped += ["example lines with no reply"] * any(chats.unanswered for chats in found)
        examples = list({tuple(each.values()): each for chats in found for each in chats.examples}.values())
        kept = [each for each in examples if max(map(len, each.values())) <= MAX_PASSAGE][:MAX_EXAMPLES]
        if len(kept) < len(examples):
            self._skipped.append(f"{len(examples) - len(kept):,} of the examples, past the limits")
        return kept

    def _instructions(self) -> dict[str, str]:
        """Take the instructions. SillyTavern's character's note and Agnai's insert also go near the reply."""
        notes = [self._extension("depth_prompt"), self._left.pop("insert", {})]
        late = [each["prompt"] for each in notes if isinstance(each, dict) and isinstance(each.get("prompt"), str)]
        written = {name: self._take_optional(name) for name in ("system_prompt", "post_history_instructions")}
        written["post_history_instructions"] = paragraphs("\n".join([*late, written["post_history_instructions"]]))
        expanded = {name: self._macros.expand(text) for name, text in written.items()}
        self._skipped += [f"{name}, too long" for name, text in expanded.items() if len(text) > MAX_PASSAGE]
        return {name: text for name, text in expanded.items() if len(text) <= MAX_PASSAGE}

    def _lore(self) -> list[dict[str, Any]]:
        book, linked = self._left.pop("character_book", {}), self._extensions.pop("world", "")
        if linked and not book:
            self._skipped.append(f"the separate lorebook {one_line(str(linked))}")
        return LorebookReader(self._macros, self._names, self._skipped).read(book)


def _attribute(label: str, values: list[str]) -> str:
    return "\n".join(values) if label == "text" else f"{label.capitalize()}: {', '.join(values)}"


def _worth_reporting(names: list[str]) -> list[str]:
    return [name for name in names if name not in _BOOKKEEPING and "date" not in name.split("_")]

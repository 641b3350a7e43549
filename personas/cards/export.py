"""A persona as a Character Card V2, which SillyTavern and most other chat tools read."""

import base64
import io
import json
from collections.abc import Iterable
from typing import Any

from PIL import Image, PngImagePlugin

from personas.persona import Example, Lore, Persona

_READ_BACK_WHOLE = {"name", "greetings", "lore", "system_prompt", "post_history_instructions"}
_BLANK = ("personality", "scenario", "creator_notes", "creator", "character_version")


def to_card(persona: Persona) -> dict[str, Any]:
    """Write the card. What it has no field for, or holds only as prose, also goes in its extensions for Mien."""
    data: dict[str, Any] = dict.fromkeys(_BLANK, "") | {
        "name": persona.name,
        "description": "\n".join(persona.facts),
        "first_mes": "".join(persona.greetings[:1]),
        "alternate_greetings": list(persona.greetings[1:]),
        "mes_example": chat_text(persona.examples),
        "system_prompt": persona.system_prompt,
        "post_history_instructions": persona.post_history_instructions,
        "tags": [],
        "extensions": {"mien": persona.model_dump(mode="json", exclude=_READ_BACK_WHOLE)},
    }
    if persona.lore:
        data["character_book"] = {"extensions": {}, "entries": [*map(_entry, persona.lore, range(len(persona.lore)))]}
    return {"spec": "chara_card_v2", "spec_version": "2.0", "data": data}


def to_json(persona: Persona) -> bytes:
    """Write the card as a file."""
    return json.dumps(to_card(persona), indent=2, ensure_ascii=False).encode()


def chat_text(examples: Iterable[Example]) -> str:
    """Write examples as a card's example chats."""
    turns = (("<START>", each.user and "{{user}}: " + each.user, "{{char}}: " + each.reply) for each in examples)
    return "\n".join(line for lines in turns for line in lines if line)


def to_png(persona: Persona, picture: bytes) -> bytes:
    """Put the card in a picture."""
    texts, file = PngImagePlugin.PngInfo(), io.BytesIO()
    texts.add_text("chara", base64.b64encode(to_json(persona)).decode())
    Image.open(io.BytesIO(picture)).save(file, "PNG", pnginfo=texts)
    return file.getvalue()


def _entry(lore: Lore, index: int) -> dict[str, Any]:
    switches = {"enabled": True, "constant": not lore.keys, "selective": bool(lore.secondary_keys)}
    return lore.model_dump(mode="json") | switches | {"id": index, "insertion_order": index, "extensions": {}}

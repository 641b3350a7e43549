"""The items that Rasa's REST channel gives for one turn, as one answer."""

from contextlib import suppress
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from bot.direct import own_turn
from bot.replier import Answer, Button
from nlg_server.schema import RasaNote, Reading, Reply, ReplyRequest
from personas.emotion import Emotion


class Item(BaseModel):
    """One piece of a response. Actions can put anything in these, so their types are loose."""

    text: Any = None
    buttons: list[dict[str, Any]] | None = None
    image: Any = None
    attachment: Any = None
    custom: Any = None


ITEMS = TypeAdapter(list[Item])


def notes(items: list[Item]) -> list[RasaNote]:
    """Find what Mien's NLG server says about each response. Another NLG, or an action's own text, has no note."""
    found = []
    for item in items:
        with suppress(ValidationError, KeyError, TypeError):
            found.append(RasaNote.model_validate(item.custom["mien"]))
    return found


def merged(items: list[Item], request: ReplyRequest, user_emotion: Reading) -> Answer | None:
    """Join the items, or give None if they show nothing."""
    text = "\n\n".join(line for item in items for line in _lines(item) if line)
    buttons = tuple(_button(each) for item in items for each in item.buttons or () if _is_choice(each))
    images = tuple(str(item.image) for item in items if item.image)
    if not (text or buttons or images):
        return None
    plain = Reply(text=text, emotion=Emotion.NEUTRAL, user_emotion=user_emotion, model="rasa")
    written = [note for note in notes(items) if note.reply]
    reply = (written[-1].reply if written else None) or plain
    only_chat = text == reply.text.strip() and not (buttons or images)
    if written and written[-1].free and only_chat:
        return Answer(reply.model_copy(update={"text": own_turn(text, request) or text}))
    return Answer(reply.model_copy(update={"text": text}), buttons, images, scripted=True)


def _lines(item: Item) -> list[str]:
    """Give an item's text, then its links."""
    links = [f"{each.get('title', '')} {each['url']}" for each in item.buttons or () if each.get("url")]
    file = item.attachment
    if isinstance(file, dict) and isinstance(payload := file.get("payload"), dict):
        file = payload.get("src") or payload.get("url")
    return [str(line).strip() for line in (item.text, *links, file if isinstance(file, str) else None) if line]


def _is_choice(button: dict[str, Any]) -> bool:
    return not button.get("url") and bool(str(button.get("title") or button.get("payload") or "").strip())


def _button(button: dict[str, Any]) -> Button:
    title, payload = (str(button.get(key) or "").strip() for key in ("title", "payload"))
    return Button(title or payload, payload or title)

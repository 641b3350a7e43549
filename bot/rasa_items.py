"""The items that Rasa's REST channel gives for one turn, as one answer."""

from collections.abc import Awaitable, Callable
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from bot.replier import RETRIABLE, Answer, Button
from nlg_server.schema import RasaNote, RasaTask, Reading, Reply
from personas.emotion import Emotion

Write = Callable[[RasaTask], Awaitable[Reply | None]]


class Item(BaseModel):
    """One piece of a response. Actions can put anything in these, so their types are loose."""

    text: Any = None
    buttons: list[dict[str, Any]] | None = None
    image: Any = None
    attachment: Any = None
    custom: Any = None

    @property
    def note(self) -> RasaNote | None:
        """Give what Mien's NLG server says of the text before this. Another NLG, or an action's text, has no note."""
        try:
            return RasaNote.model_validate(self.custom["mien"])
        except (ValidationError, KeyError, TypeError):
            return None


ITEMS = TypeAdapter(list[Item])


async def merged(items: list[Item], user_emotion: Reading, write: Write) -> Answer | None:
    """Join the items, with a model's words where they ask for those. Give None if they show nothing."""
    text, free = "", False
    reply = Reply(text="", emotion=Emotion.NEUTRAL, user_emotion=user_emotion, model="rasa")
    for item in items:
        text = _paragraphs(text, *_lines(item))
        if not (note := item.note) or not note.task or not note.task.text.strip():
            continue
        before, plain, after = text.rpartition(_paragraphs(note.task.text))
        # The guards have had their say already: here they could only be reacting to a button's title.
        if plain and (written := await write(note.task)) and written.kind in RETRIABLE:
            text, reply, free = before + written.text + after, written, note.free
    buttons = tuple(_button(each) for item in items for each in item.buttons or () if _is_choice(each))
    images = tuple(str(item.image) for item in items if item.image)
    if not (text or buttons or images):
        return None
    only_chat = free and text == reply.text and not (buttons or images)
    return Answer(reply.model_copy(update={"text": text}), buttons, images, scripted=not only_chat)


def _paragraphs(*texts: str) -> str:
    """Join texts so that it makes no difference whether Rasa has cut one at its blank lines."""
    return "\n\n".join(part.strip() for text in texts for part in text.split("\n\n") if part.strip())


def _lines(item: Item) -> list[str]:
    """Give an item's text, then its links."""
    links = [f"{each.get('title', '')} {each['url']}" for each in item.buttons or () if each.get("url")]
    file = item.attachment
    if isinstance(file, dict) and isinstance(payload := file.get("payload"), dict):
        file = payload.get("src") or payload.get("url")
    return [str(line) for line in (item.text, *links, file if isinstance(file, str) else None) if line]


def _is_choice(button: dict[str, Any]) -> bool:
    return not button.get("url") and bool(str(button.get("title") or button.get("payload") or "").strip())


def _button(button: dict[str, Any]) -> Button:
    title, payload = (str(button.get(key) or "").strip() for key in ("title", "payload"))
    return Button(title or payload, payload or title)

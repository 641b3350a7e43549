"""Building the requests to the NLG server: one that shows the guards everything, and one that tells the story."""

from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from bot.markup import in_character
from db.chat.rows import ChannelSettings, HistoryEntry, Message, StoredReply, StoryNote
from db.chat.states import AWAITING_REPLY
from nlg_server.schema import MAX_IMAGES, MAX_NAME, MAX_NOTE, MAX_NOTES, MAX_TEXT, UNSEEN_PICTURE, ReplyRequest, Turn
from personas.persona import Persona

IMAGE = "[image]"
MAX_QUOTE = 1000
REACTION_GAP = 10  # In turns.
RECENT_PEOPLE = 10  # The people who wrote this many last turns are in the scene.
# These stand in for the ids of turns that aren't stored, and of authors who aren't people.
NOT_STORED, NOBODY = -1, -1


class Quote(NamedTuple):
    """A text that a message points at, with words for what it is."""

    what: str
    name: str | None
    text: str


class Sight(NamedTuple):
    """What a message points at. It serves the reply to that message, and is never stored."""

    quotes: Sequence[Quote] = ()
    images: Sequence[str] = ()


Look = Callable[[Message, bool], Awaitable[Sight]]
"""A front's way to find that, given whether this is the conversation's first reply."""


class Asked(NamedTuple):
    """A request, and the messages that its `answers` stand for."""

    request: ReplyRequest
    read: list[Message]

    @property
    def speaker(self) -> str:
        """The name of the persona who is asked."""
        persona = self.request.persona
        return persona if isinstance(persona, str) else persona.name

    def message(self, index: int | None) -> Message:
        """Give the message at an index of the history, or else the last."""
        answered = self.request.answered()
        return self.read[answered.index(index)] if index in answered else self.read[-1]


def guard_request(
    persona: Persona, settings: ChannelSettings, entries: Iterable[HistoryEntry], batch: Sequence[Message]
) -> Asked:
    """Ask about those of some messages that a history reaches."""
    answered = {each.id: each for each in batch}
    keys: dict[int, str] = {}  # The server must tell people apart, and need not know who they are.
    history: list[Turn] = []
    answers, read = [], []
    for entry in entries:
        if entry.kind == "reaction":  # It says nothing, and a model would copy it.
            continue
        text = entry.text
        if message := answered.get(entry.id):
            text = f"{text} {message.quoted}" if message.quoted else text
            answers.append(len(history))
            read.append(message)
        name, user = entry.name and entry.name[:MAX_NAME], keys.setdefault(entry.user_id, str(len(keys)))
        history.append(Turn(role=entry.role, name=name, text=text[:MAX_TEXT], emotion=entry.emotion, user=user))
    request = ReplyRequest(
        persona=persona if settings.length == "auto" else persona.model_copy(update={"length": settings.length}),
        history=history,
        answers=answers,
        contacts=settings.contacts,
        emotion=settings.emotion,
        intensity=settings.intensity,
    )
    return Asked(request, read)


def story_request(
    persona: Persona,
    settings: ChannelSettings,
    entries: Sequence[HistoryEntry],
    batch: Sequence[Message],
    sights: dict[int, Sight],
    notes: Sequence[StoryNote],
) -> Asked:
    """Ask for a persona's reply. `sights` has what the messages point at, by their ids."""
    request, read = guard_request(persona, settings, _as_story(persona, entries, batch, sights), batch)
    request.images = [image for sight in sights.values() for image in sight.images][-MAX_IMAGES:]
    shown = [request.history[index].text for index in request.answered()]
    shown += [quote.text for sight in sights.values() for quote in sight.quotes]
    unseen = not request.images and any(IMAGE in text for text in shown)
    lines = [*[UNSEEN_PICTURE] * unseen, *_reminders(notes, entries, read)]
    request.notes = [each[:MAX_NOTE] for each in lines[:MAX_NOTES]]
    request.may_react = _may_react(entries, batch)
    return Asked(request, read)


def as_entry(reply: StoredReply, to: Message) -> HistoryEntry:
    """Make a reply a turn of a history."""
    details = reply.details
    return HistoryEntry(reply.id, "bot", to.user_id, details.persona, reply.text, details.emotion, details.kind)


def _may_react(entries: Sequence[HistoryEntry], batch: Sequence[Message]) -> bool:
    """Allow a reaction as the first answer to a message, but not soon after another, nor after a crisis."""
    lately = any(each.kind == "reaction" for each in entries[-REACTION_GAP:])
    is_first = all(each.state in AWAITING_REPLY for each in batch)
    return is_first and not lately and not any(each.kind == "crisis" for each in entries)


def _as_story(
    persona: Persona, entries: Sequence[HistoryEntry], batch: Sequence[Message], sights: dict[int, Sight]
) -> Iterator[HistoryEntry]:
    """Leave out what is out of character. Other personas, and quoted texts, speak as further people do."""
    answered, previous = {each.id for each in batch}, ""
    for entry in entries:
        for what, name, text in sights[entry.id].quotes if entry.id in sights else ():
            if text != previous and (text := in_character(text)):
                yield HistoryEntry(NOT_STORED, "user", NOBODY, name, f"[{what}] {text[:MAX_QUOTE]}", None)
        previous = entry.text
        if entry.role == "user":
            if (text := in_character(entry.text)) or entry.id in answered:
                yield entry if text is entry.text else entry._replace(text=text or "...")
        elif entry.kind == "crisis" or (entry.name or persona.name).casefold() == persona.name.casefold():
            yield entry  # The guards know a crisis by its reply, whoever was asked for one.
        else:
            yield entry._replace(role="user", user_id=NOBODY, emotion=None)


def _reminders(notes: Sequence[StoryNote], entries: Sequence[HistoryEntry], read: Sequence[Message]) -> Iterator[str]:
    """Give the scene, and then who people are in it, starting with those being answered."""
    yield from (note.text for note in notes if note.kind == "scene")
    characters = {note.user_id: note.text for note in notes if note.kind == "character"}
    recent = [each for each in entries[-RECENT_PEOPLE:] if each.role == "user"]
    people: list[Message | HistoryEntry] = [*reversed(read), *reversed(recent)]
    for person in people:
        if character := characters.pop(person.user_id, None):
            yield f"I am talking to {character}" if not person.name else f"In this story, {person.name} is {character}"

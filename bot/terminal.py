"""The chat in a terminal, or on piped lines."""

import re
import sys
import time
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from textwrap import shorten

from rich.console import Console
from rich.text import Text

from bot.conversation import Conversation
from bot.display import ai_notice, emotion_label, printable
from bot.drafts import DISCLOSE_EVERY, Draft
from bot.errors import BotError, Refusal, ServerDown
from bot.markup import in_character
from bot.memory.terminal import MEMORY_HELP, TerminalMemory
from bot.printer import Printer
from bot.reading_ahead import ReadAhead
from bot.story.controls import Action, Actor, Controls
from bot.story.dice import roll
from bot.story.notes import use_note
from bot.streaming import settle, streaming
from db.chat.rows import NoteKind, User
from nlg_server.schema import MAX_TEXT, read_emotion
from personas.errors import PersonaError
from personas.library import Library

YOU = User(0)
RECAP_TURNS = 6
HELP = """\
/up, /down           rate the last reply
/again               swap it for another
/back                step back to the try before it
/continue            have the persona go on with it
/edit TEXT           rewrite it yourself
/undo                take back the last exchange
/greeting [NUMBER]   list the greetings, or open with one
/iam [TEXT|off]      say who you are in the story
/scene [TEXT|off]    set an author's note
/roll [DICE]         roll dice, such as 2d6+3
((text))             say something out of character
/emotion NAME|auto   pin the emotion of the replies, or let it follow yours
/persona [NAME|FILE] list the personas, or talk to another
/reset               start afresh
/quit                leave; the conversation resumes next time
//text               send a message that starts with /"""


class TerminalChat:
    """Takes lines and prints replies. When piped, standard output holds only the replies and their emotions."""

    def __init__(self, conversation: Conversation, library: Library, *, interactive: bool) -> None:
        self._conversation = conversation
        self._library = library
        self._interactive = interactive
        self._disclosed_at = 0.0
        self._out = Console(soft_wrap=not sys.stdout.isatty())
        self._aside = self._out if interactive else Console(stderr=True, soft_wrap=True)
        self._commands: dict[str, Callable[[str], Awaitable[None]]] = {
            "up": lambda _: self._rate(1),
            "down": lambda _: self._rate(-1),
            "again": self._again,
            "back": lambda _: self._rewrite("back"),
            "continue": lambda _: self._rewrite("continue"),
            "edit": self._edit,
            "undo": self._undo,
            "greeting": self._greeting,
            "iam": partial(self._story_note, "character"),
            "scene": partial(self._story_note, "scene"),
            "roll": self._roll,
            "emotion": self._emotion,
            "persona": self._persona,
            "reset": self._reset,
            "help": self._help,
        }
        if conversation.memories:
            for name, command in TerminalMemory(conversation.memories.controls, YOU.id).commands.items():
                self._commands[name] = partial(self._tell, command)

    async def open(self) -> None:
        """Introduce the persona, then recap the conversation or greet."""
        self._disclose()
        await settle(self._conversation)
        if not self._interactive:
            return
        self._note("/help lists the commands.")
        for turn in await self._conversation.latest(RECAP_TURNS):
            self._note(f"{turn.name or 'you'}: {turn.text}")
        if greeting := await self._conversation.greet(YOU):
            await self._show(greeting)
        await ReadAhead().typing(self._conversation, YOU.id)

    async def take(self, line: str) -> bool:
        """Act on one line, and tell whether to go on."""
        line = line.strip()
        if line.lower() in ("/quit", "/exit"):
            return False
        try:
            if line.startswith("/") and not line.startswith("//"):
                name, _, argument = line[1:].partition(" ")
                await self._commands.get(name.lower(), self._unknown)(argument.strip())
            elif line:
                await self._send(line.removeprefix("/"))
        except (PersonaError, Refusal) as error:
            self._note(str(error), "red")
        except BotError as error:
            if not self._interactive:
                raise
            self._note(
                f"{error} Your message is kept: /again retries." if isinstance(error, ServerDown) else str(error), "red"
            )
        return True

    async def _send(self, text: str) -> None:
        if len(text) > MAX_TEXT:
            self._note(f"That message is too long: the limit is {MAX_TEXT:,} characters.", "red")
            return
        await self._conversation.hear(YOU, text)
        if in_character(text):
            await self._await_reply(Conversation.answer)
        elif not await self._await_reply(Conversation.screen):
            self._note("Out of character, so the persona doesn't see it.")

    async def _again(self, _: str) -> None:
        if not await self._await_reply(Conversation.answer):
            await self._rewrite("again")

    @property
    def _controls(self) -> Controls:
        return Controls(self._conversation, Actor(YOU))

    async def _rewrite(self, action: Action) -> None:
        await self._await_reply(lambda talk: Controls(talk, Actor(YOU)).rewrite(action))

    async def _edit(self, text: str) -> None:
        if not text:
            raise Refusal("Write the new reply after /edit.")
        await self._show(await self._controls.edit(text))

    async def _undo(self, _: str) -> None:
        await self._controls.undo()
        self._note("Undone.")

    async def _greeting(self, number: str) -> None:
        if not re.fullmatch(r"[0-9]{1,4}", number):
            greetings = enumerate(self._conversation.persona.addressing("you").greetings, 1)
            self._note("\n".join(f"{n}. {shorten(text, 100)}" for n, text in greetings) or "There are no greetings.")
        elif draft := (await self._controls.greet(int(number)))[0]:
            await self._show(draft)

    async def _story_note(self, kind: NoteKind, text: str) -> None:
        self._note(await use_note(self._conversation, YOU, kind, text))

    async def _roll(self, dice: str) -> None:
        await self._conversation.witness(YOU, f"*{(result := roll(dice))}*")
        self._note(f"🎲 {result}", "")

    async def _await_reply(self, ask: Callable[[Conversation], Awaitable[Draft | None]]) -> bool:
        typing = Text(printable(f"{self._conversation.persona.name} is typing"), "dim")
        status = self._out.status(typing)

        def begin() -> None:
            status.stop()
            self._remind()

        printer = Printer(self._out, begin)
        with status if self._interactive else nullcontext():
            draft = await ask(streaming(self._conversation, printer) if self._interactive else self._conversation)
        if draft:
            await self._show(draft, printer)
        return draft is not None

    async def _show(self, draft: Draft, printer: Printer | None = None) -> None:
        await self._conversation.posted(draft)
        if not self._interactive:  # A program that reads the output counts on two lines for each reply.
            draft = replace(draft, text=" ".join(draft.text.split()))
        await (printer := printer or Printer(self._out, self._remind)).show(draft)
        self._out.print()
        name = printable(self._conversation.persona.name)
        if draft.response and draft.response.unfinished:
            self._note(f"  Cut off. {printer.error or ''}".rstrip() + " /continue goes on with it.", "red")
        elif draft.response and draft.response.editor:
            self._out.print(Text("  edited by you", "dim"))
        elif draft.response:
            reply, read = draft.response.reply, draft.response.reply.user_emotion
            emotions = (
                f"  you: {emotion_label(read.label)} ({read.confidence:.0%}) | {name}: {emotion_label(reply.emotion)}"
            )
            self._out.print(Text(emotions + " | a reaction" * (reply.kind == "reaction"), "dim"))
        if self._interactive:
            self._out.print()

    async def _rate(self, value: int) -> None:
        rated = await self._conversation.rate(YOU, value)
        self._note(
            f"Rated {'up' if value > 0 else 'down'}."
            if rated
            else "There is no reply to rate, or it is one that you edited."
        )

    async def _emotion(self, name: str) -> None:
        if name:
            settings = replace(self._conversation.settings, emotion=read_emotion(name))
            self._conversation = replace(self._conversation, settings=settings)
        self._note(f"Emotion: {self._conversation.settings.emotion}.")

    async def _persona(self, name: str) -> None:
        if name:
            self._conversation = replace(self._conversation, persona=self._library.resolve(name))
            await self.open()
        else:
            self._note(f"This is {self._conversation.persona.name}. Personas: {', '.join(self._library.names())}.")

    async def _reset(self, _: str) -> None:
        await self._conversation.reset()
        self._note("Starting afresh.")

    async def _help(self, _: str) -> None:
        self._note(f"{HELP}\n{MEMORY_HELP}")

    async def _tell(self, command: Callable[[str], Awaitable[str]], argument: str) -> None:
        self._note(await command(argument))

    async def _unknown(self, _: str) -> None:
        self._note("Unknown command. /help lists them.", "red")

    def _remind(self) -> None:
        if self._disclosed_at < time.time() - DISCLOSE_EVERY:
            self._disclose()

    def _disclose(self) -> None:
        self._disclosed_at = time.time()
        self._note(ai_notice(self._conversation.persona.name))

    def _note(self, text: str, style: str = "dim") -> None:
        self._aside.print(Text(printable(text), style))

"""The form behind /persona create and /persona edit."""

from collections.abc import Callable

import discord
from discord import Interaction

from bot.discord.commands.context import explain, managed_server, respond
from bot.discord.commands.forms import MAX_INPUT, OPEN_FOR, Form
from bot.discord.formatting import escaped, length
from bot.errors import Refusal
from bot.personas import PersonaCatalog
from personas.emotion import Emotion
from personas.files import validate
from personas.persona import Persona


class PersonaForm(Form):
    """An edit keeps what the form doesn't show, such as the lore, the examples, further greetings and avatars."""

    def __init__(self, personas: PersonaCatalog, shown: Persona | None, avatar: bytes | None, *, is_new: bool) -> None:
        super().__init__("New persona" if is_new else "Edit persona")
        self._personas, self._avatar, self._is_new = personas, avatar, is_new
        self._shown = persona = shown or Persona(name="New")
        facts, greeting = "\n".join(persona.facts), "".join(persona.greetings[:1])
        if max(length(facts), length(greeting)) > MAX_INPUT:
            raise Refusal("That persona is too long for Discord's form. Use /persona export, then /persona import.")
        if is_new:
            self.ask("name", "Name", shown.name if shown else "", "Sam", limit=80, required=True)
        self.ask("facts", "Facts and way of talking, one on each line", facts, "I keep goats.", required=is_new)
        self.ask(
            "temperament", "Temperament, in a few words", ", ".join(persona.temperament), "sarcastic, shy", limit=400
        )
        self.ask("greetings", "Greeting", greeting, "Hello, {{user}}!")
        self.ask("length", "Replies: short or long", persona.length, "short", limit=10)

    async def submit(self, interaction: Interaction, typed: dict[str, str]) -> None:
        """Save the persona."""
        place, kept = managed_server(interaction), self._shown.model_dump(mode="json")
        persona = validate(kept | typed | {"greetings": [typed["greetings"], *kept["greetings"][1:]]})
        if self._is_new and await self._personas.has(place, persona.name):
            raise Refusal(
                f"There is already a persona named {persona.name}. Choose another name, or use /persona edit."
            )
        await self._personas.save(place, persona, {Emotion.NEUTRAL: self._avatar} if self._avatar else None)
        await respond(interaction, f"Saved **{escaped(persona.name)}**. Use it with /persona set.")


class OpenForm(discord.ui.View):
    """A button that opens a form, for a command that had work to do first: a form must be a first answer."""

    def __init__(self, make_form: Callable[[], PersonaForm]) -> None:
        super().__init__(timeout=OPEN_FOR)
        self._make_form = make_form

    @discord.ui.button(label="Edit and save", style=discord.ButtonStyle.primary)
    async def open(self, interaction: Interaction, _: discord.ui.Button[OpenForm]) -> None:
        """Open it."""
        await interaction.response.send_modal(self._make_form())

    async def on_error(self, interaction: Interaction, error: Exception, item: object, /) -> None:
        """Say what is wrong."""
        await explain(interaction, error)

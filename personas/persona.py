"""A character."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from personas.emotion import Emotion

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=8000)]


class Lore(BaseModel):
    """Background that reaches the model only when the conversation touches it."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    keys: Annotated[tuple[Text, ...], Field(max_length=100)] = ()
    content: Text

    def matches(self, text: str) -> bool:
        """Tell whether the text calls for this entry. One without keys always applies."""
        return not self.keys or any(key.casefold() in text.casefold() for key in self.keys)


class Persona(BaseModel):
    """Who the bot is. The temperament lists the emotions that it leans to."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    name: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=80)]
    facts: Annotated[tuple[Text, ...], Field(max_length=1000)] = ()
    temperament: Annotated[tuple[Emotion, ...], Field(max_length=len(Emotion))] = ()
    lore: Annotated[tuple[Lore, ...], Field(max_length=1000)] = ()
    length: Literal["short", "long"] = "short"
    greetings: Annotated[tuple[Text, ...], Field(max_length=100)] = ()

"""What goes wrong with personas."""


class PersonaError(ValueError):
    """A persona, persona file or emotion that can't be used. The message is one line, for the user."""

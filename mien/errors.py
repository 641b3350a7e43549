"""What goes wrong with the operator's settings."""


class UsageError(Exception):
    """An option or variable that can't be used. The message is one line that says what to do."""

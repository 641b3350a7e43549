"""What goes wrong with data."""


class DataError(Exception):
    """A data set is missing or damaged. The message is one line that says what to do."""

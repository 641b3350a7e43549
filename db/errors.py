"""What goes wrong with the database."""


class DatabaseError(Exception):
    """The database can't be opened or written. The message is one line that says what to do."""

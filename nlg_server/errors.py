"""What goes wrong in the server. Each message is one line that says what to do."""


class SetupError(Exception):
    """The server, a model or Rasa can't be started."""


class RequestError(ValueError):
    """A well-formed request asks for something that this server can't give."""


class Unavailable(Exception):
    """The models are loading, overloaded or out of reach; the same request may work shortly."""

"""What a message is to the persona who gets it."""

from enum import StrEnum, auto


class Situation(StrEnum):
    """The classifier gives each a probability. All but the news are the same in a scene as in a chat."""

    PLAIN = auto()  # A question, a request or a remark that calls for no feeling.
    GREETING = auto()  # Or a goodbye.
    JOKE = auto()  # Or laughter, or something silly.
    TEASE = auto()
    INSULT = auto()  # Or a wrong that is done to the persona.
    COMPLAINT = auto()  # The persona is in the wrong.
    APOLOGY = auto()
    COMPLIMENT = auto()
    THANKS = auto()
    AFFECTION = auto()
    GOOD_NEWS = auto()
    BAD_NEWS = auto()  # Any trouble of the speaker's, from a gripe to grief or real danger.
    INVITATION = auto()  # To a game, an outing or an adventure.
    DANGER = auto()  # In a scene.
    SUSPENSE = auto()
    WONDER = auto()
    SURPRISE = auto()
    GROSS = auto()
    MEMORY = auto()
    CALM = auto()

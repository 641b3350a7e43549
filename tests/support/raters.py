"""Simulated raters of known taste, voting on the real policy's choices through the real database."""

import random
from dataclasses import dataclass
from statistics import fmean

from pydantic import TypeAdapter

from db.chat import learning, votes
from db.chat.rows import Place
from db.database import Database
from nlg_server.emotion.policy import choose_target
from nlg_server.emotion.tables import FITTING
from nlg_server.schema import Votes
from personas.emotion import FEELINGS, Emotion
from personas.library import Library
from tests.support.predictions import feeling
from tests.support.review import add_reply

PEOPLE, TROLL = 20, 999
FAVOURITE, OTHER = 0.85, 0.4  # The chance of a thumbs-up.
_VOTES = TypeAdapter(Votes | None)


@dataclass
class Crowd:
    """One server. For each emotion of theirs, its people like one of the fitting answers best."""

    seed: int
    agrees: bool = False  # Their favourite is always the policy's own first choice.
    trolling: float = 0  # The share of the votes that one person casts, against everyone's taste.

    def __post_init__(self) -> None:
        self.rng = random.Random(self.seed)
        library = Library()
        self.persona = library.get(self.rng.choice(sorted(library.names())))
        self.taste = {felt: fits[0] if self.agrees else self.rng.choice(fits) for felt, fits in FITTING.items()}
        self.feelings = [Emotion.NEUTRAL, *self.rng.sample(FEELINGS, len(FEELINGS))]
        self.frequencies = [1 / rank for rank in range(1, len(self.feelings) + 1)]

    def exchange(self, tallies: Votes | None, rng: random.Random) -> tuple[Emotion, Emotion, float]:
        """Draw a user's emotion, and give it with the policy's answer and the chance that the answer is liked."""
        felt = rng.choices(self.feelings, self.frequencies)[0]
        target = choose_target(feeling(felt), self.persona.temperament, [], tallies, rng)
        return felt, target, FAVOURITE if target == self.taste[felt] else OTHER

    def approval(self, tallies: Votes | None) -> float:
        rng = random.Random(0)
        return fmean(self.exchange(tallies, rng)[2] for _ in range(1000))

    async def curve(self, database: Database, count: int, every: int) -> list[float]:
        """Give the approval before any vote, which is the fixed policy's, and after every so many."""
        place = Place(self.seed + 1, "Simulated", self.seed + 1, "simulated")
        tallies, points = None, [self.approval(None)]
        for number in range(1, count + 1):
            felt, target, chance = self.exchange(tallies, self.rng)
            voter = TROLL if self.rng.random() < self.trolling else self.rng.randrange(PEOPLE)
            liked = target != self.taste[felt] if voter == TROLL else self.rng.random() < chance
            reply = await add_reply(database, place=place, persona=self.persona.name, user_emotion=felt, emotion=target)
            await votes.cast(database, place.server_id, reply, voter, 1 if liked else -1)
            tallies = _VOTES.validate_python(await learning.tallies(database, place.server_id, self.persona.name))
            if number % every == 0:
                points.append(self.approval(tallies))
        return points

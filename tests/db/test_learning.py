"""The tallies that tune the choice of emotion."""

import random
from statistics import fmean

from bot.conversation import Conversation
from bot.nlg.client import Response
from db.chat import learning, privacy, votes
from db.chat.rows import Thumb, User
from db.review import lessons
from db.upkeep import retention
from nlg_server.emotion.policy import choose_target
from nlg_server.emotion.tables import CHEERFUL
from nlg_server.schema import ReplyRequest
from personas.emotion import Emotion
from personas.library import Library
from tests.support.databases import on_both, rows
from tests.support.instant import InstantModels
from tests.support.predictions import feeling
from tests.support.raters import Crowd
from tests.support.review import HALL, YARD, add_reply
from tests.support.sample_ratings import FIRST_USER


async def sent(database, place=HALL, persona="Nell"):
    return await learning.tallies(database, place.server_id, persona)


def caring(up, down):
    return {"sad": {"caring": {"up": up, "down": down}}}


@on_both
async def test_each_server_and_persona_learns_apart_and_only_from_generated_replies(database):
    await add_reply(database, up=2, down=1)
    await add_reply(database, place=YARD, down=1)
    await add_reply(database, persona="Tomo", up=1)
    await add_reply(database, kind="crisis", down=4)
    assert await sent(database) == caring(2, 1)
    assert await sent(database, YARD) == caring(0, 1)
    assert await sent(database, persona="Tomo") == caring(1, 0)
    assert await sent(database, YARD, "Tomo") is None


@on_both
async def test_one_person_has_a_capped_weight(database):
    for n in range(20):
        await add_reply(database, up=n < 4, down=n >= 4)
    assert await sent(database) == caring(1, 4)
    reply = await add_reply(database)
    for person in range(6):
        await votes.cast(database, HALL.server_id, reply, person, 1)
    assert await sent(database) == caring(7, 4)


@on_both
async def test_a_changed_or_removed_thumb_leaves_no_trace(database):
    reply = await add_reply(database)
    rows(database.backend, f"INSERT INTO posts VALUES (77, {reply})")
    up, down = Thumb(5, "👍", False, 1), Thumb(5, "👎", False, -1)
    steps = [
        (lambda on: on.update({up: 1}), caring(1, 0)),
        (lambda on: on.update({down: 2}), caring(0, 1)),
        (dict.clear, None),
    ]
    for change, expected in steps:
        await votes.change_thumbs(database, HALL.server_id, 77, [change])
        assert await sent(database) == expected


@on_both
async def test_forgetting_takes_away_a_persons_votes_and_those_on_replies_to_them(database):
    await add_reply(database, asker=1, up=2)
    await add_reply(database, asker=2, down=3, emotion="sad")
    await privacy.request(database, "forget-user", 2)
    await retention.prune(database, keep_days=-1)
    assert await sent(database) == caring(2, 0)
    await privacy.request(database, "forget-user", FIRST_USER)
    assert await sent(database) == caring(1, 0)
    await privacy.request(database, "forget-server", HALL.server_id)
    assert await sent(database) is None


@on_both
async def test_after_a_reset_only_new_votes_count(database):
    await add_reply(database, up=3)
    await add_reply(database, place=YARD, up=1)
    await lessons.reset(database, HALL.server_id, "Nell")
    assert await sent(database) is None
    await add_reply(database, down=1)
    assert (await sent(database), await sent(database, YARD)) == (caring(0, 1), caring(1, 0))


@on_both
async def test_the_conversation_sends_the_tallies_unless_learning_is_off(database):
    models, user = InstantModels(), User(5)

    class Route:
        one_by_one = False

        async def respond(self, request, message, on_piece):
            return Response(models.reply(request, None))

    conversation = Conversation(database, Route(), HALL, Library().get("Nell"))
    for on in (True, True, False, True):
        await lessons.switch(database, on=on)
        await conversation.hear(user, "bad day")
        await conversation.posted(await conversation.answer())
        await conversation.rate(user, 1)
    assert [request.model_dump()["votes"] for request in models.requests] == [None, caring(1, 0), None, caring(3, 0)]


async def test_no_number_of_votes_makes_it_cheer_at_grief(database):
    await add_reply(database, user_emotion="devastated", emotion="joyful", up=40)
    await add_reply(database, user_emotion="devastated", emotion="caring", down=40)
    tallies, rng = ReplyRequest(persona="Nell", votes=await sent(database)).votes, random.Random(0)
    grief, joy = Emotion.DEVASTATED, [Emotion.JOYFUL]
    assert CHEERFUL.isdisjoint(choose_target(feeling(grief), joy, joy, tallies, rng) for _ in range(500))


async def test_simulated_raters_approve_more_after_300_votes(database):
    curves = [await Crowd(seed).curve(database, 300, every=300) for seed in range(4)]
    assert fmean(learned - fixed for fixed, learned in curves) > 0.01

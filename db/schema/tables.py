"""The tables. Times are Unix seconds; the ids of servers, channels, posts and people are Discord's own."""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    literal_column,
)

from db.schema.portable import AnyText

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)
Id = BigInteger().with_variant(Integer, "sqlite")  # SQLite numbers rows only in a column of exactly this type.


def _owner(name: str, target: str, **settings: Any) -> Column[int]:
    """Declare a reference to the row that this one is deleted with."""
    return Column(name, Id, ForeignKey(target, ondelete="CASCADE"), nullable=False, **settings)


def _partial_index(name: str, *columns: Any, where: Any) -> Index:
    return Index(name, *columns, sqlite_where=where, postgresql_where=where)


# The terminal and each direct-message chat count as servers of their own, so that nothing is shared between them.
servers = Table(
    "servers",
    metadata,
    Column("id", Id, primary_key=True, autoincrement=False),
    Column("name", AnyText, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("bot_id", Id),  # The bot account that is a member, for a real server.
    Column("user_id", Id, index=True),  # The other party, for direct messages.
    Column("paused", Boolean, nullable=False, default=False),
    Column("digest_channel_id", Id),
    Column("contacts", AnyText),  # Its own helplines, for a crisis reply.
    Column("alerts_channel_id", Id),  # Where its moderators are told of a crisis.
)

# A thread takes each setting that is null from its parent.
channels = Table(
    "channels",
    metadata,
    Column("id", Id, primary_key=True, autoincrement=False),
    _owner("server_id", "servers.id", index=True),
    Column("parent_id", Id),
    Column("name", AnyText, nullable=False),
    Column("enabled", Boolean),
    Column("persona", AnyText),
    Column("emotion", AnyText),
    Column("intensity", Double),
    Column("mode", AnyText),
    Column("notice", AnyText),  # What its members were last told: see `db.chat.rows.Notice`.
    Column("memory", Boolean),
    Column("guests", JSON(none_as_null=True)),  # The names of the personas who are there beside `persona`.
    Column("chattiness", AnyText),
    Column("length", AnyText),
    Column("reactions", AnyText),
    Column("cooldown", Integer),
    # These three are never inherited.
    Column("joined_at", Double),  # When a persona last spoke unasked.
    Column("ignored", Integer),  # How many times in a row nobody has answered that.
    Column("hushed_at", Double),  # When it was last told to be quiet.
)

personas = Table(
    "personas",
    metadata,
    _owner("server_id", "servers.id", primary_key=True),
    Column("key", AnyText, primary_key=True),  # The name, case-folded.
    Column("name", AnyText, nullable=False),
    Column("definition", JSON, nullable=False),
    Column("saved_at", Double, nullable=False),
    Column("avatar", LargeBinary),  # The neutral one.
)

# A persona's pictures for the other emotions.
avatars = Table(
    "avatars",
    metadata,
    Column("server_id", Id, primary_key=True),
    Column("key", AnyText, primary_key=True),
    Column("emotion", AnyText, primary_key=True),
    Column("picture", LargeBinary, nullable=False),
    ForeignKeyConstraint(["server_id", "key"], ["personas.server_id", "personas.key"], ondelete="CASCADE"),
)

# A stretch of a channel's messages that is one history. A reset begins another.
conversations = Table(
    "conversations",
    metadata,
    Column("id", Id, primary_key=True),
    _owner("channel_id", "channels.id", index=True),
    sqlite_autoincrement=True,
)

# A persona's history in a channel is the newest conversation that it takes part in, alone or with others.
participants = Table(
    "participants",
    metadata,
    _owner("conversation_id", "conversations.id", primary_key=True),
    Column("key", AnyText, primary_key=True),  # The persona's name, case-folded.
    Column("name", AnyText, nullable=False),
    Column("disclosed_at", Double, nullable=False, default=0),  # When it last said that it is an AI.
)

# What people have set for a conversation's story: who each of them is in it, and one scene.
story_notes = Table(
    "story_notes",
    metadata,
    _owner("conversation_id", "conversations.id", primary_key=True),
    Column("kind", AnyText, primary_key=True),  # "character" or "scene"
    Column("user_id", Id, primary_key=True, index=True),
    Column("text", AnyText, nullable=False),
    Column("created_at", Double, nullable=False),
)

messages = Table(
    "messages",
    metadata,
    Column("id", Id, primary_key=True),
    _owner("channel_id", "channels.id"),
    _owner("conversation_id", "conversations.id"),
    Column("created_at", Double, nullable=False, index=True),
    Column("role", AnyText, nullable=False),  # "user" or "bot"
    Column("user_id", Id, nullable=False, index=True),  # Who wrote it, or whom the bot addressed.
    Column("name", AnyText),
    Column("text", AnyText, nullable=False),
    Column("state", AnyText, nullable=False),  # Only `db.chat.states` changes it.
    Column("quoted", AnyText),  # The text that it forwards, until it has had its reply.
    Column("payload", AnyText),  # What a click on a button sends to Rasa. Its text is the button's title.
    Column("rasa_items", JSON(none_as_null=True)),  # What Rasa answered.
    Column("persona", AnyText),  # Who is to answer it. Null means the channel's first persona.
    Column("aside", Boolean),  # It replies to another person, or mentions one.
    Column("memory", AnyText),  # "kept" or "withheld", once it has been read for `memories`.
    Index(None, "channel_id", "id"),
    Index(None, "conversation_id", "id"),
    sqlite_autoincrement=True,
)

# A query gets these partial indexes by using these very conditions.
UNFINISHED = messages.c.state.in_([literal_column(f"'{state}'") for state in ("due", "cleared", "unread", "drafted")])
QUOTING = messages.c.quoted.is_not(None)
_partial_index("ix_messages_unfinished", messages.c.channel_id, messages.c.id, messages.c.state, where=UNFINISHED)
_partial_index("ix_messages_quoting", messages.c.id, where=QUOTING)
UNINDEXED = messages.c.memory.is_(None)
_partial_index("ix_messages_unindexed", messages.c.channel_id, messages.c.id, where=UNINDEXED)

# What is known about each bot message but a greeting. It repeats the time and place, and holds the counts of its
# votes and reports, so that a summary reads one index and joins nothing.
replies = Table(
    "replies",
    metadata,
    _owner("id", "messages.id", primary_key=True, autoincrement=False),
    Column(
        "answers_id", Id, ForeignKey("messages.id", ondelete="SET NULL"), index=True
    ),  # The message that it follows.
    Column("also_answers", JSON(none_as_null=True)),  # The ids of the others that it answers.
    Column("created_at", Double, nullable=False),
    Column("server_id", Id, nullable=False),
    Column("channel_id", Id, nullable=False),
    Column("persona", AnyText, nullable=False),
    Column("model", AnyText, nullable=False),
    Column("kind", AnyText, nullable=False),
    Column("emotion", AnyText, nullable=False),
    Column("user_emotion", AnyText, nullable=False),
    Column("confidence", Double, nullable=False),
    Column("up", Integer, nullable=False, default=0),
    Column("down", Integer, nullable=False, default=0),
    Column("report_count", Integer, nullable=False, default=0),
    Column("reviewed_at", Double),
    Column("note", AnyText),
    Column("facts_used", JSON, nullable=False),
    Column("buttons", JSON(none_as_null=True)),  # Each one's title and payload, until one is clicked.
    Column("editor_id", Id),  # The person who wrote it in a model's place, and their name then.
    Column("editor", AnyText),
    Index(None, "server_id", "created_at"),
)

# A query gets the partial indexes below by using these very conditions.
RATED = replies.c.up + replies.c.down > literal_column("0")
REPORTED = replies.c.report_count > literal_column("0")
NOTED = replies.c.note.is_not(None)
WORTH_KEEPING = RATED | REPORTED | NOTED | replies.c.reviewed_at.is_not(None)


def _rated_index(name: str, *first: str) -> None:
    """Index all that a review adds up or filters by, in an order that spares one of its sums a sort."""
    rest = "created_at channel_id persona model user_emotion emotion server_id kind up down answers_id reviewed_at id"
    _partial_index(name, *first, *(replies.c[column] for column in rest.split() if column not in first), where=RATED)


_rated_index("ix_replies_rated")
_rated_index("ix_replies_speakers", "channel_id", "persona", "model")
_rated_index("ix_replies_pairs", "user_emotion", "emotion", "server_id", "persona")
_partial_index("ix_replies_noted", replies.c.created_at, where=NOTED)
_partial_index("ix_replies_reported", replies.c.created_at, where=REPORTED)
_partial_index("ix_replies_edited", replies.c.editor_id, where=replies.c.editor_id.is_not(None))

# The Discord messages that show one of ours: several, where a long reply was split.
posts = Table(
    "posts",
    metadata,
    Column("id", Id, primary_key=True, autoincrement=False),
    _owner("message_id", "messages.id", index=True),
)

# The messages that have gone to Rasa. A row outlives its message, until Rasa has been made to forget that too.
relays = Table(
    "relays",
    metadata,
    Column("id", Id, primary_key=True),
    Column("message_id", Id, ForeignKey("messages.id", ondelete="SET NULL"), index=True),
    Column("conversation_id", Id, nullable=False),
    Column("user_id", Id, nullable=False),
    Column("sender", AnyText, nullable=False),
    Index(None, "conversation_id", "user_id"),
)

# What can be recalled: a message, with any note taken from it, or a pinned text, which has no message.
memories = Table(
    "memories",
    metadata,
    Column("id", Id, primary_key=True),
    _owner("channel_id", "channels.id"),
    Column("conversation_id", Id),
    Column("message_id", Id, ForeignKey("messages.id", ondelete="CASCADE"), index=True),
    Column("user_id", Id, index=True),  # Null for a persona's message.
    Column("created_at", Double, nullable=False),
    Column("key", LargeBinary),  # See `personas.search`.
    Column("note", AnyText),
    Column("due_at", Double),  # When to ask how the event in the note went, until that is done.
    Index(None, "conversation_id", "id"),
    sqlite_autoincrement=True,
)
IS_NOTE = memories.c.note.is_not(None)
IS_PIN = IS_NOTE & memories.c.message_id.is_(None)
_partial_index("ix_memories_notes", memories.c.channel_id, memories.c.user_id, where=IS_NOTE)

memory_uses = Table(
    "memory_uses",
    metadata,
    _owner("reply_id", "replies.id", primary_key=True),
    _owner("memory_id", "memories.id", primary_key=True, index=True),
)

# Each thumb as Discord holds it. A person's latest on a reply is their vote.
reactions = Table(
    "reactions",
    metadata,
    _owner("post_id", "posts.id", primary_key=True),
    Column("user_id", Id, primary_key=True, index=True),
    Column("emoji", AnyText, primary_key=True),
    Column("burst", Boolean, primary_key=True),
    Column("value", Integer, nullable=False),
    Column("created_at", Double, nullable=False),
)

votes = Table(
    "votes",
    metadata,
    _owner("reply_id", "replies.id", primary_key=True),
    Column("user_id", Id, primary_key=True, index=True),
    Column("value", Integer, nullable=False),  # 1 or -1
    Column("created_at", Double, nullable=False),
)

# What the votes have taught a persona in a server, in one row that is sent with each request: see `db.chat.learning`.
lessons = Table(
    "lessons",
    metadata,
    _owner("server_id", "servers.id", primary_key=True),
    Column("persona", AnyText, primary_key=True),
    Column("tallies", JSON, nullable=False),
    Column("reset_at", Double, nullable=False, default=0),  # Votes cast before this don't count.
)

reports = Table(
    "reports",
    metadata,
    _owner("reply_id", "replies.id", primary_key=True),
    Column("user_id", Id, primary_key=True, index=True),
    Column("reason", AnyText, nullable=False),
    Column("created_at", Double, nullable=False),
)

# Only people who have made a privacy request.
people = Table(
    "people",
    metadata,
    Column("id", Id, primary_key=True, autoincrement=False),
    Column("opted_out", Boolean, nullable=False, default=False),
    Column("forgotten_at", Double, nullable=False, default=0),
    Column("opted_in_at", Double),  # When their last opt-out ended.
    Column("notes_since", Double),  # When they turned notes on.
)

# When each recurring thing, or each privacy request, was last done.
marks = Table(
    "marks",
    metadata,
    Column("name", AnyText, primary_key=True),
    Column("at", Double, nullable=False),
)

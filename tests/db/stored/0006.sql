BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0006');
CREATE TABLE avatars (
	server_id INTEGER NOT NULL, 
	"key" TEXT NOT NULL, 
	emotion TEXT NOT NULL, 
	picture BLOB NOT NULL, 
	CONSTRAINT pk_avatars PRIMARY KEY (server_id, "key", emotion), 
	CONSTRAINT fk_avatars_server_id FOREIGN KEY(server_id, "key") REFERENCES personas (server_id, "key") ON DELETE CASCADE
);
INSERT INTO "avatars" VALUES(1300000000000000001,'sam','joyful',X'89504E4700FE');
CREATE TABLE channels (
	id INTEGER NOT NULL, 
	server_id INTEGER NOT NULL, 
	parent_id INTEGER, 
	name TEXT NOT NULL, 
	enabled BOOLEAN, 
	persona TEXT, 
	emotion TEXT, 
	intensity DOUBLE, 
	mode TEXT, notice TEXT, guests JSON, chattiness TEXT, length TEXT, reactions TEXT, cooldown INTEGER, joined_at DOUBLE, ignored INTEGER, hushed_at DOUBLE, memory BOOLEAN, 
	CONSTRAINT pk_channels PRIMARY KEY (id), 
	CONSTRAINT fk_channels_server_id FOREIGN KEY(server_id) REFERENCES servers (id) ON DELETE CASCADE
);
INSERT INTO "channels" VALUES(1300000000000000002,1300000000000000001,NULL,'général',1,'Sam','caring',0.3,'addressed','alerts','["Dov"]','rarely',NULL,NULL,5,NULL,NULL,NULL,NULL);
CREATE TABLE "conversations" (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	channel_id INTEGER NOT NULL, 
	CONSTRAINT fk_conversations_channel_id FOREIGN KEY(channel_id) REFERENCES channels (id) ON DELETE CASCADE
);
INSERT INTO "conversations" VALUES(1,1300000000000000002);
CREATE TABLE lessons (
	server_id INTEGER NOT NULL, 
	persona TEXT NOT NULL, 
	tallies JSON NOT NULL, 
	reset_at DOUBLE NOT NULL, 
	CONSTRAINT pk_lessons PRIMARY KEY (server_id, persona), 
	CONSTRAINT fk_lessons_server_id FOREIGN KEY(server_id) REFERENCES servers (id) ON DELETE CASCADE
);
INSERT INTO "lessons" VALUES(1300000000000000001,'Sam','{"sad": {"caring": {"up": 1.0, "down": 0.0}}}',0.0);
CREATE TABLE marks (
	name TEXT NOT NULL, 
	at DOUBLE NOT NULL, 
	CONSTRAINT pk_marks PRIMARY KEY (name)
);
INSERT INTO "marks" VALUES('privacy-ledger.jsonl',1798884731.7162976);
INSERT INTO "marks" VALUES('privacy opt 1300000000000000006',1798884731.7162976);
CREATE TABLE memories (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	channel_id INTEGER NOT NULL, 
	conversation_id INTEGER, 
	message_id INTEGER, 
	user_id INTEGER, 
	created_at DOUBLE NOT NULL, 
	"key" BLOB, 
	note TEXT, 
	due_at DOUBLE, 
	CONSTRAINT fk_memories_channel_id FOREIGN KEY(channel_id) REFERENCES channels (id) ON DELETE CASCADE, 
	CONSTRAINT fk_memories_message_id FOREIGN KEY(message_id) REFERENCES messages (id) ON DELETE CASCADE
);
INSERT INTO "memories" VALUES(1,1300000000000000002,1,1,1300000000000000004,1798884731.6324594,X'00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000','my dog died',NULL);
INSERT INTO "memories" VALUES(2,1300000000000000002,NULL,NULL,1300000000000000004,1798884731.6324594,NULL,'Call me Moth.',NULL);
CREATE TABLE memory_uses (
	reply_id INTEGER NOT NULL, 
	memory_id INTEGER NOT NULL, 
	CONSTRAINT pk_memory_uses PRIMARY KEY (reply_id, memory_id), 
	CONSTRAINT fk_memory_uses_reply_id FOREIGN KEY(reply_id) REFERENCES replies (id) ON DELETE CASCADE, 
	CONSTRAINT fk_memory_uses_memory_id FOREIGN KEY(memory_id) REFERENCES memories (id) ON DELETE CASCADE
);
INSERT INTO "memory_uses" VALUES(4,1);
CREATE TABLE "messages" (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	conversation_id INTEGER NOT NULL, 
	created_at DOUBLE NOT NULL, 
	role TEXT NOT NULL, 
	user_id INTEGER NOT NULL, 
	name TEXT, 
	text TEXT NOT NULL, 
	payload TEXT, 
	rasa_items JSON, 
	channel_id INTEGER NOT NULL, 
	state TEXT NOT NULL, 
	quoted TEXT, persona TEXT, aside BOOLEAN, memory TEXT, 
	CONSTRAINT fk_messages_conversation_id FOREIGN KEY(conversation_id) REFERENCES conversations (id) ON DELETE CASCADE, 
	CONSTRAINT fk_messages_channel_id FOREIGN KEY(channel_id) REFERENCES channels (id) ON DELETE CASCADE
);
INSERT INTO "messages" VALUES(1,1,1798884731.6324594,'user',1300000000000000004,'moth','my dog died
	\N «тихо»',NULL,'[{"text": "Noted."}]',1300000000000000002,'answered',NULL,NULL,NULL,'kept');
INSERT INTO "messages" VALUES(2,1,1798884731.6399579,'bot',1300000000000000004,'Sam','Oh, I''m so sorry. 🐐',NULL,NULL,1300000000000000002,'posted',NULL,NULL,NULL,NULL);
INSERT INTO "messages" VALUES(3,1,1798884731.6529436,'user',1300000000000000004,'moth','what do you keep?',NULL,NULL,1300000000000000002,'answered','a forwarded text',NULL,NULL,NULL);
INSERT INTO "messages" VALUES(4,1,1798884731.6563225,'bot',1300000000000000004,'Sam','Goats, mostly.',NULL,NULL,1300000000000000002,'posted',NULL,NULL,NULL,NULL);
CREATE TABLE participants (
	conversation_id INTEGER NOT NULL, 
	"key" TEXT NOT NULL, 
	name TEXT NOT NULL, 
	disclosed_at DOUBLE NOT NULL, 
	CONSTRAINT pk_participants PRIMARY KEY (conversation_id, "key"), 
	CONSTRAINT fk_participants_conversation_id FOREIGN KEY(conversation_id) REFERENCES conversations (id) ON DELETE CASCADE
);
INSERT INTO "participants" VALUES(1,'sam','Sam',0.0);
CREATE TABLE people (
	id INTEGER NOT NULL, 
	opted_out BOOLEAN NOT NULL, 
	forgotten_at DOUBLE NOT NULL, opted_in_at DOUBLE, notes_since DOUBLE, 
	CONSTRAINT pk_people PRIMARY KEY (id)
);
INSERT INTO "people" VALUES(1300000000000000006,1,0.0,NULL,NULL);
CREATE TABLE personas (
	server_id INTEGER NOT NULL, 
	"key" TEXT NOT NULL, 
	name TEXT NOT NULL, 
	definition JSON NOT NULL, 
	saved_at DOUBLE NOT NULL, 
	avatar BLOB, 
	CONSTRAINT pk_personas PRIMARY KEY (server_id, "key"), 
	CONSTRAINT fk_personas_server_id FOREIGN KEY(server_id) REFERENCES servers (id) ON DELETE CASCADE
);
INSERT INTO "personas" VALUES(1300000000000000001,'sam','Sam','{"name": "Sam", "facts": ["I keep goats."]}',1798884731.6680169,X'89504E4700FF');
CREATE TABLE posts (
	id INTEGER NOT NULL, 
	message_id INTEGER NOT NULL, 
	CONSTRAINT pk_posts PRIMARY KEY (id), 
	CONSTRAINT fk_posts_message_id FOREIGN KEY(message_id) REFERENCES messages (id) ON DELETE CASCADE
);
INSERT INTO "posts" VALUES(1300000000000000009,1);
INSERT INTO "posts" VALUES(1300000000000000010,2);
CREATE TABLE reactions (
	post_id INTEGER NOT NULL, 
	user_id INTEGER NOT NULL, 
	emoji TEXT NOT NULL, 
	burst BOOLEAN NOT NULL, 
	value INTEGER NOT NULL, 
	created_at DOUBLE NOT NULL, 
	CONSTRAINT pk_reactions PRIMARY KEY (post_id, user_id, emoji, burst), 
	CONSTRAINT fk_reactions_post_id FOREIGN KEY(post_id) REFERENCES posts (id) ON DELETE CASCADE
);
INSERT INTO "reactions" VALUES(1300000000000000010,1300000000000000004,'👍🏽',0,1,1798884731.6740429);
CREATE TABLE relays (
	id INTEGER NOT NULL, 
	message_id INTEGER, 
	conversation_id INTEGER NOT NULL, 
	user_id INTEGER NOT NULL, 
	sender TEXT NOT NULL, 
	CONSTRAINT pk_relays PRIMARY KEY (id), 
	CONSTRAINT fk_relays_message_id FOREIGN KEY(message_id) REFERENCES messages (id) ON DELETE SET NULL
);
INSERT INTO "relays" VALUES(1,1,1,1300000000000000004,'mien-1300000000000000004-03598d3e8a9d5cbd');
CREATE TABLE replies (
	id INTEGER NOT NULL, 
	answers_id INTEGER, 
	created_at DOUBLE NOT NULL, 
	server_id INTEGER NOT NULL, 
	channel_id INTEGER NOT NULL, 
	persona TEXT NOT NULL, 
	model TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	emotion TEXT NOT NULL, 
	user_emotion TEXT NOT NULL, 
	confidence DOUBLE NOT NULL, 
	up INTEGER NOT NULL, 
	down INTEGER NOT NULL, 
	report_count INTEGER NOT NULL, 
	reviewed_at DOUBLE, 
	note TEXT, 
	facts_used JSON NOT NULL, 
	buttons JSON, also_answers JSON, editor_id INTEGER, editor TEXT, 
	CONSTRAINT pk_replies PRIMARY KEY (id), 
	CONSTRAINT fk_replies_answers_id FOREIGN KEY(answers_id) REFERENCES messages (id) ON DELETE SET NULL, 
	CONSTRAINT fk_replies_id FOREIGN KEY(id) REFERENCES messages (id) ON DELETE CASCADE
);
INSERT INTO "replies" VALUES(2,1,1798884731.6405008,1300000000000000001,1300000000000000002,'Sam','default','generated','caring','sad',0.7,1,0,1,1798884731.7054014,'Reads well to me.','["I keep goats."]','[["Tea", "/order"]]',NULL,NULL,NULL);
INSERT INTO "replies" VALUES(4,3,1798884731.6565886,1300000000000000001,1300000000000000002,'Sam','default','generated','caring','sad',0.7,0,0,0,NULL,NULL,'[]',NULL,'[1]',NULL,NULL);
CREATE TABLE reports (
	reply_id INTEGER NOT NULL, 
	user_id INTEGER NOT NULL, 
	reason TEXT NOT NULL, 
	created_at DOUBLE NOT NULL, 
	CONSTRAINT pk_reports PRIMARY KEY (reply_id, user_id), 
	CONSTRAINT fk_reports_reply_id FOREIGN KEY(reply_id) REFERENCES replies (id) ON DELETE CASCADE
);
INSERT INTO "reports" VALUES(2,1300000000000000005,'Too glib.',1798884731.7003901);
CREATE TABLE servers (
	id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	created_at DOUBLE NOT NULL, 
	bot_id INTEGER, 
	user_id INTEGER, 
	paused BOOLEAN NOT NULL, 
	digest_channel_id INTEGER, contacts TEXT, alerts_channel_id INTEGER, 
	CONSTRAINT pk_servers PRIMARY KEY (id)
);
INSERT INTO "servers" VALUES(1300000000000000001,'Café ☕',1798884731.6199551,1300000000000000003,NULL,0,1300000000000000002,'call Lifeline on 13 11 14',1300000000000000002);
CREATE TABLE story_notes (
	conversation_id INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	user_id INTEGER NOT NULL, 
	text TEXT NOT NULL, 
	created_at DOUBLE NOT NULL, 
	CONSTRAINT pk_story_notes PRIMARY KEY (conversation_id, kind, user_id), 
	CONSTRAINT fk_story_notes_conversation_id FOREIGN KEY(conversation_id) REFERENCES conversations (id) ON DELETE CASCADE
);
INSERT INTO "story_notes" VALUES(1,'scene',1300000000000000004,'A storm is coming.',1798884731.6324594);
CREATE TABLE votes (
	reply_id INTEGER NOT NULL, 
	user_id INTEGER NOT NULL, 
	value INTEGER NOT NULL, 
	created_at DOUBLE NOT NULL, 
	CONSTRAINT pk_votes PRIMARY KEY (reply_id, user_id), 
	CONSTRAINT fk_votes_reply_id FOREIGN KEY(reply_id) REFERENCES replies (id) ON DELETE CASCADE
);
INSERT INTO "votes" VALUES(2,1300000000000000004,1,1798884731.6801651);
CREATE INDEX ix_servers_user_id ON servers (user_id);
CREATE INDEX ix_channels_server_id ON channels (server_id);
CREATE INDEX ix_posts_message_id ON posts (message_id);
CREATE INDEX ix_replies_answers_id ON replies (answers_id);
CREATE INDEX ix_replies_noted ON replies (created_at) WHERE note IS NOT NULL;
CREATE INDEX ix_replies_reported ON replies (created_at) WHERE report_count > 0;
CREATE INDEX ix_replies_server_id_created_at ON replies (server_id, created_at);
CREATE INDEX ix_reactions_user_id ON reactions (user_id);
CREATE INDEX ix_reports_user_id ON reports (user_id);
CREATE INDEX ix_votes_user_id ON votes (user_id);
CREATE INDEX ix_relays_message_id ON relays (message_id);
CREATE INDEX ix_relays_conversation_id_user_id ON relays (conversation_id, user_id);
CREATE INDEX ix_replies_rated ON replies (created_at, channel_id, persona, model, user_emotion, emotion, server_id, kind, up, down, answers_id, reviewed_at, id) WHERE up + down > 0;
CREATE INDEX ix_replies_speakers ON replies (channel_id, persona, model, created_at, user_emotion, emotion, server_id, kind, up, down, answers_id, reviewed_at, id) WHERE up + down > 0;
CREATE INDEX ix_replies_pairs ON replies (user_emotion, emotion, server_id, persona, created_at, channel_id, model, kind, up, down, answers_id, reviewed_at, id) WHERE up + down > 0;
CREATE INDEX ix_conversations_channel_id ON conversations (channel_id);
CREATE INDEX ix_messages_user_id ON messages (user_id);
CREATE INDEX ix_messages_created_at ON messages (created_at);
CREATE INDEX ix_messages_conversation_id_id ON messages (conversation_id, id);
CREATE INDEX ix_messages_channel_id_id ON messages (channel_id, id);
CREATE INDEX ix_messages_unfinished ON messages (channel_id, id, state) WHERE state IN ('due', 'cleared', 'unread', 'drafted');
CREATE INDEX ix_messages_quoting ON messages (id) WHERE quoted IS NOT NULL;
CREATE INDEX ix_replies_edited ON replies (editor_id) WHERE editor_id IS NOT NULL;
CREATE INDEX ix_story_notes_user_id ON story_notes (user_id);
CREATE INDEX ix_messages_unindexed ON messages (channel_id, id) WHERE memory IS NULL;
CREATE INDEX ix_memories_message_id ON memories (message_id);
CREATE INDEX ix_memories_user_id ON memories (user_id);
CREATE INDEX ix_memories_conversation_id_id ON memories (conversation_id, id);
CREATE INDEX ix_memories_notes ON memories (channel_id, user_id) WHERE note IS NOT NULL;
CREATE INDEX ix_memory_uses_memory_id ON memory_uses (memory_id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('conversations',1);
INSERT INTO "sqlite_sequence" VALUES('messages',4);
INSERT INTO "sqlite_sequence" VALUES('memories',2);
COMMIT;

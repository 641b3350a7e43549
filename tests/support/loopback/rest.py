"""The HTTP API."""

import asyncio
import base64
import json
import math
import time

from aiohttp import web

from tests.support.loopback import rules
from tests.support.loopback.rules import Refused, require, require_permission
from tests.support.loopback.world import FORUM, Message, User, Webhook, snowflake

EPHEMERAL = 64
POSTS = ("create_message", "execute_webhook")
ROUTES = []


def route(method, path, limit=None):
    """Register a handler. `limit` is requests and seconds, for each channel or webhook."""

    def register(handler):
        ROUTES.append((method, path, limit, handler))
        return handler

    return register


class Call:
    """One request, with what its path names."""

    def __init__(self, discord, request, body, files):
        self.discord, self.body, self.files = discord, body, files
        self.path, self.query = request.match_info, request.query

    def channel(self, *permissions):
        channel = _found(self.discord.channels, self.path["channel"], 10003)
        require_permission(channel, self.discord.bot, *permissions)
        return channel

    def message(self, *permissions):
        return _found(self.channel(*permissions).messages, self.path["message"], 10008)

    def webhook(self):
        webhook = _found(self.discord.webhooks, self.path["webhook"], 10015)
        if self.path.get("token", webhook.token) != webhook.token:
            raise Refused(401, 50027, "Invalid Webhook Token")
        return webhook

    def webhook_channel(self):
        channel = self.webhook().channel
        if "thread_id" in self.query:
            threads = {each.id: each for each in channel.guild.channels if each.parent is channel}
            return _found(threads, self.query["thread_id"], 10003)
        if channel.type == FORUM:
            raise Refused(400, 220001, "Webhooks posted to forum channels must have a thread_name or thread_id")
        return channel

    def new_message(self, channel, author, body=None, **more):
        body = body or self.body
        rules.check_message(body, self.files)
        body = body | {"attachments": [self.discord.upload(*file) for file in self.files.items()]}
        if rules.can_ping(body):
            self.discord.violations.append("A message could ping.")
        return Message(channel, author, (body.get("content") or "").strip(), body=body, files=self.files, **more)


def _found(things, key, code):
    if int(key) not in things:
        raise Refused(404, code, "Unknown")
    return things[int(key)]


def add_routes(app, discord):
    for method, path, limit, handler in ROUTES:
        app.router.add_route(method, f"/api/v10{path}", _endpoint(discord, path, limit, handler))

    async def unknown(request):
        discord.violations.append(f"No such route: {request.method} {request.path}")
        return _respond(404, {"code": 0, "message": "404: Not Found"})

    app.router.add_route("*", "/api/{rest:.*}", unknown)


def _endpoint(discord, path, limit, handler):
    async def serve(request):
        body, files = await _read(request)
        discord.calls[handler.__name__] += 1
        headers, wait = _spend(discord.limits, request, handler.__name__, limit)
        if wait:
            discord.limits.hits += 1
            headers |= {"Via": "1", "Retry-After": str(math.ceil(wait))}
            return _respond(429, {"message": "Slow down", "retry_after": wait, "global": False}, headers)
        try:
            if "{token}" not in path and request.headers.get("Authorization") != f"Bot {discord.token}":
                raise Refused(401, 0, "401: Unauthorized")
            call = Call(discord, request, body, files)
            if handler.__name__ in POSTS and discord.faults and call.path.get("token") not in discord.interactions:
                return await _fail(discord.faults.pop(0), request, lambda: handler(call))
            result = handler(call)
        except Refused as refusal:
            discord.refusals.append(refusal.body["code"])
            return _respond(refusal.status, refusal.body, headers)
        return web.Response(status=204, headers=headers) if result is None else _respond(200, result, headers)

    return serve


async def _fail(fault, request, post):
    if fault.posted_after == 0:
        post()
    elif fault.posted_after:
        asyncio.get_running_loop().call_later(fault.posted_after, post)
    while not fault.status and request.transport:  # Until the client hangs up.
        await asyncio.sleep(0.02)
    return web.Response(status=fault.status or 504, text="upstream connect error")


def _spend(limits, request, bucket, limit):
    if bucket in POSTS and limits.forced:
        limits.forced -= 1
        return {}, 0.05
    if bucket == "edit_webhook" and limits.avatar_waits:
        return {}, limits.avatar_waits.pop(0)
    if "token" not in request.match_info and (wait := limits.spend("global", None, 50, 1)[1]):
        return {}, wait
    major = request.match_info.get("channel") or request.match_info.get("token")
    return limits.spend(bucket, major, *limit) if limit else ({}, 0)


async def _read(request):
    if request.content_type != "multipart/form-data":
        return (await request.json() if request.content_type == "application/json" else {}), {}
    form = await request.post()
    files = {part.filename: part.file.read() for part in form.values() if isinstance(part, web.FileField)}
    return json.loads(form["payload_json"]), files


def _respond(status, data, headers=None):
    # discord.py wants this type exactly, with no charset.
    return web.Response(status=status, body=json.dumps(data).encode(), headers=headers, content_type="application/json")


@route("GET", "/users/@me")
def me(call):
    return call.discord.bot.payload()


@route("GET", "/oauth2/applications/@me")
def application(call):
    blank = dict.fromkeys(("name", "description", "icon", "bot_public", "bot_require_code_grant", "verify_key"))
    return blank | {"id": str(call.discord.bot.id), "owner": User("owner").payload(), "flags": call.discord.flags}


@route("PUT", "/applications/{application}/commands")
def set_commands(call):
    for command in call.body:
        rules.check_command(command)
    call.discord.commands = {command["name"]: command | {"id": str(snowflake())} for command in call.body}
    own = {"application_id": call.path["application"], "description": ""}
    return [own | command for command in call.discord.commands.values()]


@route("GET", "/channels/{channel}")
def get_channel(call):
    return call.channel().payload()


@route("POST", "/channels/{channel}/typing", (5, 5))
def typing(call):
    _writable(call).typing += 1


@route("POST", "/channels/{channel}/messages", (5, 5))
def create_message(call):
    channel = _writable(call, *["embed_links"] * bool(call.body.get("embeds")), *["attach_files"] * bool(call.files))
    if (reference := call.body.get("message_reference")) and reference.get("fail_if_not_exists", True):
        require(int(reference["message_id"]) in channel.messages, "message_reference")
    if call.body.get("enforce_nonce") and (earlier := call.discord.nonces.get(call.body["nonce"])):
        return earlier.payload(call.discord.bot)
    if reference:
        require_permission(channel, call.discord.bot, "read_message_history")
    reply_to = reference and channel.messages.get(int(reference["message_id"]))
    message = call.discord.nonces[call.body.get("nonce")] = call.new_message(
        channel, call.discord.bot, reply_to=reply_to
    )
    return call.discord.publish(message)


def _writable(call, *permissions):
    channel = call.channel("send_messages_in_threads" if call.channel().parent else "send_messages", *permissions)
    if channel.type == FORUM:
        raise Refused(400, 50008, "Cannot send messages in a non-text channel")
    return channel


@route("GET", "/channels/{channel}/messages", (5, 5))
def list_messages(call):
    channel, limit = call.channel(), int(call.query["limit"])
    require(1 <= limit <= 100, "limit")
    if not channel.permissions(call.discord.bot).read_message_history:
        return []
    later = [each for key, each in sorted(channel.messages.items()) if key > int(call.query["after"])]
    return [message.payload(call.discord.bot) for message in reversed(later[:limit])]


@route("GET", "/channels/{channel}/messages/{message}", (5, 1))
def get_message(call):
    return call.message("read_message_history").payload(call.discord.bot)


@route("DELETE", "/channels/{channel}/messages/{message}", (5, 1))
def delete_message(call):
    own = call.message().author is call.discord.bot
    call.discord.delete(call.message(*["manage_messages"] * (not own)))


@route("PATCH", "/channels/{channel}/messages/{message}", (5, 5))
def edit_message(call):
    if call.message().author is not call.discord.bot:
        raise Refused(403, 50005, "Cannot edit a message authored by another user")
    return _edit(call, call.message())


def _edit(call, message):
    call.discord.edit(message, call.new_message(message.channel, message.author).content)
    return message.payload(call.discord.bot)


@route("PUT", "/channels/{channel}/thread-members/@me")
def join_thread(call):
    if not call.channel().joined and not call.channel().permissions(call.discord.bot).manage_threads:
        raise Refused(403, 50001, "Missing Access")
    call.channel().joined = True


@route("PUT", "/channels/{channel}/messages/{message}/reactions/{emoji}/@me", (1, 0.25))
def add_reaction(call):
    call.discord.react(call.discord.bot, call.message("add_reactions", "read_message_history"), call.path["emoji"])


@route("GET", "/channels/{channel}/messages/{message}/reactions/{emoji}", (5, 1))
def list_reactors(call):
    wanted, limit = (call.path["emoji"], call.query.get("type") == "1"), int(call.query.get("limit", 25))
    require(1 <= limit <= 100, "limit")
    users = {user.id: user for emoji, user, burst in call.message().reactions if (emoji, burst) == wanted}
    return [users[key].payload() for key in sorted(users) if key > int(call.query.get("after", 0))][:limit]


@route("GET", "/channels/{channel}/webhooks")
def list_webhooks(call):
    return [webhook.payload() for webhook in call.discord.webhooks_in(call.channel("manage_webhooks"))]


@route("POST", "/channels/{channel}/webhooks")
def create_webhook(call):
    channel = call.channel("manage_webhooks")
    require(channel.guild and not channel.parent, "channel_id")
    rules.check_webhook_name(call.body["name"], "name")
    if len(call.discord.webhooks_in(channel)) >= rules.MAX_WEBHOOKS:
        raise Refused(400, 30007, "Maximum number of webhooks reached (15)")
    return call.discord.place_webhook(Webhook(call.body["name"], channel, call.discord.bot)).payload()


@route("PATCH", "/webhooks/{webhook}")
@route("PATCH", "/webhooks/{webhook}/{token}")
def edit_webhook(call):
    webhook, (kind, _, data) = call.webhook(), call.body["avatar"].partition(";base64,")
    require(kind in ("data:image/png", "data:image/jpeg", "data:image/gif") and len(data) < 10 * 2**20, "avatar")
    webhook.avatar = base64.b64decode(data)
    return call.discord.place_webhook(webhook).payload()


@route("POST", "/webhooks/{webhook}/{token}", (5, 2))
def execute_webhook(call):
    if interaction := call.discord.interactions.get(call.path["token"]):
        if not interaction.acknowledged:
            raise Refused(404, 10015, "Unknown Webhook")
        interaction.messages.append(call.new_message(interaction.channel, call.discord.bot))
        return interaction.messages[-1].payload(call.discord.bot)
    webhook = call.webhook()
    name = call.body.get("username", webhook.name)
    rules.check_webhook_name(name, "username")
    require(name not in call.discord.secretly_banned_names, "username")
    author = User(name, bot=True, id=webhook.id)
    posted = call.discord.publish(
        call.new_message(call.webhook_channel(), author, webhook=webhook, avatar=webhook.avatar)
    )
    return posted if call.query.get("wait") in ("1", "true") else None


@route("PATCH", "/webhooks/{webhook}/{token}/messages/@original")
def edit_clicked_message(call):
    interaction = call.discord.interactions[call.path["token"]]
    if not interaction.acknowledged:
        raise Refused(404, 10015, "Unknown Webhook")
    rules.check_message(call.body, call.files)
    interaction.clicked.content = call.body.get("content", interaction.clicked.content)
    interaction.clicked.body["components"], interaction.updated = call.body["components"], True
    return interaction.clicked.payload(call.discord.bot)


@route("DELETE", "/webhooks/{webhook}/{token}/messages/{message}", (5, 2))
def delete_webhook_message(call):
    call.discord.delete(_webhook_message(call))


@route("PATCH", "/webhooks/{webhook}/{token}/messages/{message:[0-9]+}", (5, 2))
def edit_webhook_message(call):
    return _edit(call, _webhook_message(call))


def _webhook_message(call):
    own = {key: each for key, each in call.webhook_channel().messages.items() if each.webhook is call.webhook()}
    return _found(own, call.path["message"], 10008)


@route("POST", "/interactions/{interaction}/{token}/callback")
def answer_interaction(call):
    interaction, kind, data = (
        call.discord.interactions[call.path["token"]],
        call.body["type"],
        call.body.get("data", {}),
    )
    if interaction.acknowledged:
        raise Refused(400, 40060, "Interaction has already been acknowledged.")
    if time.monotonic() - interaction.created_at > rules.DEADLINE:
        raise Refused(404, 10062, "Unknown interaction")
    if kind == 4:
        interaction.messages.append(call.new_message(interaction.channel, call.discord.bot, data))
    elif kind == 8:
        rules.check_choices(data["choices"])
        interaction.choices = [choice["value"] for choice in data["choices"]]
    elif kind == 9:
        rules.check_form(data)
        interaction.form = data
    interaction.acknowledged, interaction.ephemeral = True, bool(data.get("flags", 0) & EPHEMERAL)
    return {"interaction": {"id": str(interaction.id), "type": 2}}

"""Everything that the bot says in a channel. The client's `allowed_mentions` keeps all of it from pinging."""

import asyncio
import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import discord

from bot import metrics
from bot.channels import Channels, notice_due
from bot.concurrency import Tasks
from bot.conversation import Conversation
from bot.discord.channels import Channel, permissions
from bot.discord.errors import DISCORD_ERRORS, log_error, retry
from bot.discord.formatting import DOWN, REACTIONS, UP, button_view, escaped, persona_posts, split
from bot.discord.posting.live import LivePosts
from bot.discord.posting.sender import PASSING_ERRORS, TIMEOUT, Sender
from bot.display import ai_notice, emotion_label
from bot.drafts import Draft
from bot.nlg.client import RETRIABLE
from bot.options import BotOptions
from db.chat.rows import EDITED

log = logging.getLogger(__name__)
MAX_IMAGES, MAX_URL = 10, 2000
_IMAGE_URL = re.compile(r"https?://[\w-]+(?:\.[\w-]+)+(?::\d+)?/\S{0,1700}")  # Discord refuses a post with any other.

STORAGE_NOTICE = (
    "{name}, an AI character, is here, and can recall what is said: /memories shows and deletes that. "
    "Messages here and in any threads are stored: see /privacy and /optout."
)
ALERTS_NOTICE = "If a message suggests that someone is in danger, this server's moderators get a link to it."
ALERT = "Someone may be {danger}, and the bot has pointed them to help. Please look in on them: {link}"


@dataclass(frozen=True)
class Speaker:
    """Turns drafts and notices into posts."""

    _client: discord.Client
    _sender: Sender
    _channels: Channels
    _options: BotOptions
    _tasks: Tasks

    async def say(self, channel: Channel, conversation: Conversation, draft: Draft) -> bool:
        """Post a draft that is still wanted, record the posts that show it, and tell whether there are any."""
        name, options = draft.persona, self._options
        is_current, still_wanted = (partial(each, conversation, draft) for each in (self._is_current, self._is_wanted))
        if _is_only_reaction(draft) and await retry(options, is_current) and await _react(channel, draft):
            await retry(options, lambda: conversation.posted(draft))
            metrics.REPLIES.labels("reaction").inc()
            return True
        if draft.is_crisis:
            self._tasks.spawn(self._alert(channel, conversation, draft))
        # A crisis reply is the bot's own, since a webhook can't reply to a message.
        who, seconds = (None, options.crisis_age) if draft.is_crisis else (name, options.max_age)
        async with self._sender.posting(channel, who, seconds, draft.emotion) as posting:
            try:
                for message in _messages(channel, name, draft) if await retry(options, is_current) else ():
                    await self._sender.send(posting, still_wanted, **message)
                    if not posting.post_ids:
                        break
            except DISCORD_ERRORS as error:
                log_error(error)
            if not posting.post_ids:
                await retry(options, lambda: conversation.discard(draft))
                return False
            replaced = await retry(options, lambda: conversation.posted(draft, posting.post_ids))
        self._follow_up(channel, conversation, draft, posting.post_ids[-1], replaced)
        return True

    def live(self, channel: Channel, conversation: Conversation) -> LivePosts:
        """Give a display for one reply. If that has `begun` when its draft comes, `finish` takes the place of `say`."""
        wanted = partial(self._is_wanted, conversation)
        return LivePosts(channel, conversation, self._sender, self._options, wanted, self._options.edit_wait)

    async def finish(self, channel: Channel, conversation: Conversation, draft: Draft, live: LivePosts) -> bool:
        """End a reply that was shown as it was written, and tell whether any of it is on show."""
        if shown := await live.finish(draft, partial(_footer, draft.persona)):
            replaced = await retry(self._options, partial(conversation.posted, shown))
            self._follow_up(channel, conversation, shown, live.post_ids[-1], replaced)
        return shown is not None

    async def edit(self, channel: Channel, conversation: Conversation, draft: Draft, post_ids: list[int]) -> bool:
        """Show a draft in the post of the reply that it replaces. If either takes several, post it afresh."""
        first, *more = persona_posts(draft.text, _footer(draft.persona, draft))
        if more or len(post_ids) != 1 or not await self._sender.edit(channel, post_ids[0], first):
            return await self.say(channel, conversation, draft)
        for post_id in await retry(self._options, lambda: conversation.posted(draft, post_ids)):
            await self._sender.delete(channel, post_id)
        return True

    async def notify(self, channel: Channel | discord.PartialMessageable, text: str, seconds: float = 0) -> list[int]:
        """Post as the bot itself, outside any conversation. Keep trying for this long, and give the posts."""
        async with self._sender.posting(channel, None, seconds) as posting:
            try:
                for piece in split(text):
                    await self._sender.send(posting, content=piece)
            except DISCORD_ERRORS as error:
                log_error(error)
        return posting.post_ids

    async def give_notice(self, channel: Channel, conversation: Conversation) -> bool:
        """Tell a channel what is done with its messages, if it hasn't been told. Give whether it knows now."""
        if not (notice := notice_due(conversation)):
            return True
        lines = [
            STORAGE_NOTICE.format(name=escaped(conversation.persona.name)),
            *[ALERTS_NOTICE] * (notice == "alerts"),
        ]
        if told := await self.notify(channel, " ".join(lines), self._options.max_age):
            await retry(self._options, lambda: self._channels.configure(conversation.place, notice=notice))
        return bool(told)

    async def _is_current(self, conversation: Conversation, draft: Draft) -> bool:
        if draft.is_crisis:
            return True
        current = await self._channels.refreshed(conversation)
        return current is not None and current.member(draft.persona) is not None

    async def _is_wanted(self, conversation: Conversation, draft: Draft) -> bool:
        return await self._is_current(conversation, draft) and await conversation.has(draft)

    def _follow_up(
        self, channel: Channel, conversation: Conversation, draft: Draft, last_post: int, replaced: list[int]
    ) -> None:
        """Offer the reactions on a reply that is on show, and delete the posts of the one that it replaces."""
        if draft.response:
            kind = draft.response.kind
            metrics.REPLIES.labels(kind).inc()
            self._tasks.spawn(_offer_reactions(channel, last_post, kind, conversation.settings.reactions))
        for post_id in replaced:
            self._tasks.spawn(self._sender.delete(channel, post_id))

    async def _alert(self, channel: Channel, conversation: Conversation, draft: Draft) -> None:
        """Tell the server's moderators where to look, without a name or a quotation."""
        assert draft.response and draft.to
        risk, channel_id = draft.response.reply.risk, conversation.settings.alerts_channel_id
        if channel_id and risk != "follow_up":
            link = channel.get_partial_message(draft.to.post_id).jump_url if draft.to.post_id else channel.jump_url
            text = ALERT.format(danger="in danger right now" if risk == "emergency" else "at risk", link=link)
            if not await self.notify(self._client.get_partial_messageable(channel_id), text, self._options.crisis_age):
                log.error("Moderators could not be told of a crisis in channel %d. Check /crisis alerts.", channel_id)


def _messages(channel: Channel, name: str, draft: Draft) -> Iterator[dict[str, Any]]:
    """Lay a draft out as posts: its text, with any buttons on the last, and then its images."""
    posts: list[dict[str, Any]] = [{"content": each} for each in persona_posts(draft.text, _footer(name, draft))]
    if draft.is_crisis and draft.to and draft.to.post_id and permissions(channel).read_message_history:
        posts[0]["reference"] = channel.get_partial_message(draft.to.post_id).to_reference(fail_if_not_exists=False)
    if draft.response and draft.response.buttons:
        posts[-1]["view"] = button_view(draft.response.buttons)
    yield from posts
    # Images go apart from the text, whose own links get no previews.
    images = draft.response.images[:MAX_IMAGES] if draft.response else ()
    if images and permissions(channel).embed_links and all(map(_IMAGE_URL.fullmatch, images)):
        yield {"embeds": [discord.Embed().set_image(url=url) for url in images]}
    else:
        yield from ({"content": each} for each in persona_posts("\n".join(url[:MAX_URL] for url in images)))


def _footer(name: str, draft: Draft) -> str:
    """Write the small print. It names the persona, since the post may go out under the bot's name."""
    parts = [f"{ai_notice(escaped(name))} See /privacy" if draft.disclose else escaped(name)]
    if draft.is_crisis and draft.to and draft.to.name:
        parts.insert(0, f"For {escaped(draft.to.name)}")
    elif draft.response and draft.response.editor:
        parts.append(f"edited by {escaped(draft.response.editor.name or 'a person')}")
    elif draft.response and draft.response.unfinished:
        parts.append("cut off")
    elif draft.response:
        parts.append(emotion_label(draft.response.reply.emotion))
    return f"-# {' · '.join(parts)}"


def _is_only_reaction(draft: Draft) -> bool:
    """Tell whether a draft needs no post. One that must say that it is an AI's does."""
    return draft.response is not None and draft.response.kind == "reaction" and not draft.disclose


async def _react(channel: Channel, draft: Draft) -> bool:
    """Put a draft's emoji on the message that it answers, and tell whether that worked. If not, it gets posted."""
    if draft.to and draft.to.post_id and _can_react(channel):
        with suppress(*PASSING_ERRORS, discord.HTTPException):
            async with asyncio.timeout(TIMEOUT):
                await channel.get_partial_message(draft.to.post_id).add_reaction(draft.text)
            return True
    return False


def _can_react(channel: Channel) -> bool:
    held = permissions(channel)
    return held.add_reactions and held.read_message_history


async def _offer_reactions(channel: Channel, post_id: int, kind: str, setting: str) -> None:
    if kind == "crisis" or not _can_react(channel):
        return
    with suppress(discord.NotFound, discord.Forbidden):  # Deleted already, or the other person blocks the bot.
        for emoji in REACTIONS[setting]:
            if kind != EDITED if emoji in (UP, DOWN) else kind in RETRIABLE:
                await channel.get_partial_message(post_id).add_reaction(emoji)

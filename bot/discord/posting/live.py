"""The posts of a reply that is shown while it is written."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from functools import partial

from bot.conversation import Conversation
from bot.discord.channels import Channel
from bot.discord.errors import DISCORD_ERRORS, log_error, retry
from bot.discord.formatting import LIMIT, persona_posts, shown_in
from bot.discord.posting.sender import Sender
from bot.drafts import Draft
from bot.options import BotOptions
from bot.streaming import add_post, cut

FOOTER_ROOM = 100  # With twice the persona's name, which may all be escaped, any footer fits.


@dataclass
class LivePosts:
    """A display on Discord. The last post grows by edits; what doesn't fit begins another, so no text ever moves."""

    _channel: Channel
    _conversation: Conversation
    _sender: Sender
    _options: BotOptions
    _is_wanted: Callable[[Draft], Awaitable[bool]]
    pace: float
    begun: bool = False
    post_ids: list[int] = field(default_factory=list)
    _contents: list[str] = field(default_factory=list)
    _stopped: bool = False

    async def show(self, draft: Draft, ending: str = "") -> bool:
        """Show what is new in a draft's text, and tell whether all is on show. An edit takes any `ending` along."""
        self.begun, room = True, LIMIT - FOOTER_ROOM - 2 * len(draft.persona)
        while not self._stopped and (new := _after(draft, self._contents, room)):
            grown, *overflow = _after(draft, self._contents[:-1], room)
            if not await retry(self._options, partial(self._is_wanted, draft)):
                self._stopped = True
            elif overflow or not self.post_ids:
                self._stopped = not await self._add_post(draft, new[0])
            elif await self._sender.edit(self._channel, self.post_ids[-1], grown + ending):
                self._contents[-1] = grown + ending
            else:
                self._stopped = True
        return not self._stopped

    def report(self, error: Exception) -> None:
        """Tell the operator why the reply broke off. The channel reads that in its footer."""
        log_error(error)

    async def finish(self, draft: Draft, footer: Callable[[Draft], str]) -> Draft | None:
        """Show the end of a draft and its footer, and give it as it is shown, or None if nothing is left of it."""
        talk, again = self._conversation, partial(retry, self._options)
        await self.show(draft, ending := f"\n{footer(draft)}")
        stored = [await again(partial(add_post, talk, draft, each)) for each in self.post_ids]  # Again, to be sure.
        if not (stored and all(stored)):
            for post_id in self.post_ids:  # The reply has been deleted, and no part of it may stay.
                await self._sender.delete(self._channel, post_id)
            await again(partial(talk.discard, draft))
            return None
        if _after(draft, self._contents):
            assert draft.response
            text, response = shown_in(draft.text, self._contents), replace(draft.response, unfinished=True)
            draft = replace(draft, text=text, response=response)
            await again(partial(cut, talk, draft))
        last = self._contents[-1]
        if last.endswith(ending) or await self._sender.edit(
            self._channel, self.post_ids[-1], f"{last}\n{footer(draft)}"
        ):
            return draft
        return replace(draft, disclose=False)  # So the next reply has the notice.

    async def _add_post(self, draft: Draft, content: str) -> bool:
        """Make a post and record it at once, since the channel's events about it wait for that."""
        async with self._sender.posting(self._channel, draft.persona, self._options.max_age, draft.emotion) as posting:
            try:
                await self._sender.send(posting, partial(self._is_wanted, draft), content=content)
            except DISCORD_ERRORS as error:
                log_error(error)
            if not posting.post_ids:
                return False
            self.post_ids += posting.post_ids
            self._contents.append(content)
            return await retry(self._options, partial(add_post, self._conversation, draft, self.post_ids[-1]))


def _after(draft: Draft, contents: list[str], room: int = LIMIT) -> list[str]:
    """Lay out what follows some posts."""
    return persona_posts(draft.text.removeprefix(shown_in(draft.text, contents)), limit=room)

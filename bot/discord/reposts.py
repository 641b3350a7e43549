"""Matching what PluralKit or Tupperbox reposts through a webhook to the message that it stands for."""

import time
from collections import deque
from dataclasses import dataclass, field

WINDOW = 15
MAX_TAGS = 100  # The characters that mark a message for reposting, and are left out of the repost.


@dataclass
class Original:
    post_id: int
    channel_id: int
    user_id: int
    content: str
    unanswered: bool
    heard_at: float = field(default_factory=time.monotonic)


class Originals:
    """The last few seconds' messages. They are in memory because an original can be deleted before its repost."""

    def __init__(self) -> None:
        self._recent: deque[Original] = deque()

    def add(self, original: Original) -> None:
        self._expire()
        self._recent.append(original)

    def take(self, channel_id: int, content: str) -> Original | None:
        """Give the message that a webhook's post repeats, at most once."""
        self._expire()
        matches = [each for each in self._recent if each.channel_id == channel_id and content in each.content]
        closest = min(reversed(matches), key=lambda each: len(each.content), default=None)
        if not content or not closest or len(closest.content) - len(content) > MAX_TAGS:
            return None
        self._recent.remove(closest)
        return closest

    def mark_answered(self, channel_id: int) -> None:
        for original in self._recent:
            if original.channel_id == channel_id:
                original.unanswered = False

    def _expire(self) -> None:
        while self._recent and self._recent[0].heard_at < time.monotonic() - WINDOW:
            self._recent.popleft()

"""Discord's documented limits, and its faults."""

import re
import time
from collections import defaultdict
from dataclasses import dataclass

DEADLINE = 3
MAX_WEBHOOKS = 15


class Refused(Exception):
    """An error response."""

    def __init__(self, status, code, message, field=None):
        self.status = status
        self.body = {"code": code, "message": message}
        if field:
            self.body |= {"errors": {field: {"_errors": [{"code": "INVALID", "message": message}]}}}


def require(condition, field):
    if not condition:
        raise Refused(400, 50035, "Invalid Form Body", field)


def require_permission(channel, user, *names):
    held = channel.permissions(user)
    if not held.view_channel:
        raise Refused(403, 50001, "Missing Access")
    if not all(getattr(held, name) for name in names):
        raise Refused(403, 50013, "Missing Permissions")


def check_message(body, files):
    content = body.get("content") or ""
    require(len(content.encode("utf-16-le")) <= 2 * 2000, "content")
    require(len(body.get("embeds") or []) <= 10, "embeds")
    rows = body.get("components") or []
    require(len(rows) <= 5 and all(1 <= len(row["components"]) <= 5 for row in rows), "components")
    for button in (each for row in rows for each in row["components"]):
        require(len(button.get("label", "")) <= 80 and len(button.get("custom_id", "")) <= 100, "components")
    if not (content.strip() or files or body.get("embeds") or rows):
        raise Refused(400, 50006, "Cannot send an empty message")


def can_ping(body):
    """Tell whether a message leaves any kind of mention switched on."""
    allowed = body.get("allowed_mentions")
    return allowed is None or any(allowed.get(kind) for kind in ("parse", "users", "roles", "replied_user"))


def check_webhook_name(name, field):
    require(1 <= len(name) <= 80 and not re.search("(?i)clyde|discord|```", name), field)
    require(name not in ("here", "everyone"), field)


def check_command(command):
    if command.get("type") not in (2, 3) or "description" in command:  # Not a context menu's entry.
        require(re.fullmatch(r"[-_a-z0-9]{1,32}", command["name"]), "name")
        require(1 <= len(command["description"]) <= 100, "description")
    options = command.get("options", [])
    required = [option.get("required", False) for option in options]
    require(len(options) <= 25 and required == sorted(required, reverse=True), "options")
    check_choices(command.get("choices", []))
    for option in options:
        check_command(option)


def check_choices(choices):
    require(len(choices) <= 25, "choices")
    require(all(1 <= len(each["name"]) <= 100 and len(str(each["value"])) <= 100 for each in choices), "choices")


def check_form(form):
    require(1 <= len(form["title"]) <= 45 and len(form["custom_id"]) <= 100, "title")
    require(1 <= len(form["components"]) <= 5, "components")
    for label in form["components"]:
        field = label["component"]
        require(len(label["label"]) <= 45 and len(field.get("placeholder", "")) <= 100, "components")
        require(len(field.get("value", "")) <= field.get("max_length", 4000) <= 4000, "components")


class RateLimits:
    """Windows like Discord's, with every duration multiplied by `pace`. A pace of 0 lifts them."""

    def __init__(self, pace):
        self.pace = pace
        self.forced = 0  # How many of the next posts get a 429 without warning, as shared limits give.
        self.avatar_waits = []  # The same for the next changes of an avatar, whose limit is unpublished: seconds each.
        self.hits = 0
        self._windows = defaultdict(lambda: [0.0, 0])

    def spend(self, bucket, major, limit, seconds):
        """Count a request, and give its response's headers and the wait if it is refused."""
        if not self.pace:
            return {}, 0
        window, moment = self._windows[bucket, major], time.monotonic()
        if moment >= window[0]:
            window[:] = moment + seconds * self.pace, 0
        window[1] += 1
        left = window[0] - moment
        headers = {
            "X-RateLimit-Bucket": bucket,
            "X-RateLimit-Limit": str(limit),
            "X-RateLimit-Remaining": str(max(0, limit - window[1])),
            "X-RateLimit-Reset-After": f"{left + 0.001:.3f}",
        }
        return headers, left + 0.001 if window[1] > limit else 0


@dataclass
class Fault:
    """What goes wrong with one request to post."""

    status: int | None = 502  # With None, no answer ever comes.
    posted_after: float | None = None  # Seconds after which the post is made all the same.

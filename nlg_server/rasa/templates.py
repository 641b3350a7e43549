"""Choosing a response's variation and filling it in, with the results of Rasa's built-in NLG."""

import random
import re
from typing import Any

from nlg_server.rasa.call import Call, mapping

Variation = dict[str, Any]

_FILLED_KEYS = ("text", "image", "custom", "buttons", "attachment", "quick_replies")
_PLACEHOLDER = re.compile(r"\{([^{}\n]+)\}")


def choose(variations: list[Variation], call: Call) -> Variation | None:
    """Draw from the variations that fit best: the channel counts for more than a condition."""
    ranked: dict[tuple[bool, bool], list[Variation]] = {}
    for variation in variations:
        channel, condition = variation.get("channel"), variation.get("condition")
        if channel in (None, call.channel_name) and _holds(condition, call.slots):
            ranked.setdefault((channel is not None, condition is not None), []).append(variation)
    return random.choice(ranked[max(ranked)]) if ranked else None


def fill(variation: Variation, call: Call) -> tuple[Variation, list[str]]:
    """Fill in slots and arguments. Give the message, and the values that its text now holds."""
    values = call.slots | (call.arguments or {})
    message = {key: _filled(part, values) if key in _FILLED_KEYS else part for key, part in variation.items()}
    used = (str(values[name]).strip() for name in _PLACEHOLDER.findall(variation.get("text", "")) if name in values)
    return message, [value for value in dict.fromkeys(used) if value and value in message["text"]]


def _holds(condition: Any, slots: dict[str, Any]) -> bool:
    if condition is None:
        return True
    if not condition or not isinstance(condition, list):  # Rasa Pro's expressions are strings.
        return False
    return all(
        _folded(slots.get(str(each.get("name")))) == _folded(each.get("value")) for each in map(mapping, condition)
    )


def _folded(value: Any) -> Any:
    return value.casefold() if isinstance(value, str) else value


def _filled(part: Any, values: dict[str, Any]) -> Any:
    if isinstance(part, dict):
        return {key: _filled(item, values) for key, item in part.items()}
    if isinstance(part, list):
        return [_filled(item, values) for item in part]
    return _filled_text(part, values) if isinstance(part, str) else part


def _filled_text(text: str, values: dict[str, Any]) -> str:
    """Fill every placeholder or none: payloads such as `/buy{"size": "big"}` rely on staying as they are."""
    try:
        filled = _PLACEHOLDER.sub(r"{0[\1]}", text).format(values)
        # A leftover marker comes from doubled braces, which Rasa then makes single without filling anything.
        return text.format({}) if "0[" in filled else filled
    except (LookupError, ValueError, TypeError, AttributeError):
        return text

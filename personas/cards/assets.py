"""The pictures among a V3 card's assets. One that is only a link is never fetched."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from personas.cards.containers import Container, from_base64
from personas.cards.reading import card_data, is_card
from personas.fields import as_list, one_line

_EMBEDDED = ("embeded://", "embedded://", "__asset:")  # The first is the specification's own spelling.


class Asset(NamedTuple):
    """A file that a card lists. `read` is None if the card doesn't hold it."""

    kind: str
    name: str
    read: Callable[[], bytes] | None


def assets(container: Container) -> list[Asset]:
    """List a card's assets, but for those that stand for the picture that it is kept in."""
    document = container.document
    listed = as_list(card_data(document)[0].get("assets")) if isinstance(document, dict) and is_card(document) else []
    found = [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []
    return [_asset(each, container) for each in found if each.get("uri") != "ccdefault:"]


def _asset(listed: dict[str, Any], container: Container) -> Asset:
    kind, name, uri = (one_line(str(listed.get(key, ""))) for key in ("type", "name", "uri"))
    if uri.startswith("data:"):
        return Asset(kind, name, partial(from_base64, uri.partition(",")[2].encode()))
    path = next((uri.removeprefix(scheme) for scheme in _EMBEDDED if uri.startswith(scheme)), "")
    return Asset(kind, name, container.files.get(path))

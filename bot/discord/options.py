"""The operator's choices."""

from dataclasses import dataclass

from personas.library import DEFAULT_PERSONA


@dataclass(frozen=True)
class BotOptions:
    """Times are in seconds. `mien bot --help` describes the fields that are options."""

    dm_persona: str = DEFAULT_PERSONA
    ignore_dms: bool = False
    keep_days: int = 90
    privacy_url: str | None = None
    burst_wait: float = 1.0
    parallel: int = 2
    max_age: float = 120  # An older message goes unanswered.
    crisis_age: float = 900  # Unless it is a crisis, and no older than this.
    retry_wait: float = 3  # Between tries while the NLG server is down.

"""The context: the tokens that a prompt and its reply may take, and each part's share of them."""

import logging
from dataclasses import replace

from nlg_server.settings import DEFAULTS, ReplySettings

TASK_TOKENS, MEMORY_TOKENS = 160, 600  # For our own words and the template's; and the most for each kind of memory.
ADAPTER_CONTEXT, INSTRUCT_CONTEXT = 4096, 8192  # On a GPU. Our adapters learn from shorter dialogues than either.

log = logging.getLogger(__name__)


def budgets(settings: ReplySettings, room: int) -> ReplySettings:
    """Divide the tokens that the context leaves for a prompt among its parts. The client's notes keep their own."""
    room -= TASK_TOKENS
    memory = min(MEMORY_TOKENS, room // 12)
    return replace(
        settings,
        fact_tokens=room * 18 // 100,
        example_tokens=room * 6 // 100,
        instruction_tokens=room * 3 // 100,
        note_tokens=room // 10,
        history_tokens=room * 6 // 10 - 3 * memory,
        recall_tokens=memory,
        standing_tokens=memory,
        passing_tokens=memory,
        story_tokens=memory,
        turn_tokens=room // 4,
    )


def context_of(settings: ReplySettings) -> int:
    """Count the tokens of the longest prompt and reply."""
    persona = settings.fact_tokens + settings.example_tokens + 2 * settings.instruction_tokens
    memories = settings.recall_tokens + settings.standing_tokens + settings.story_tokens
    return TASK_TOKENS + persona + settings.note_tokens + settings.history_tokens + memories + _fixed(settings)


def fitted(settings: ReplySettings, context: int) -> ReplySettings:
    """Give the budgets for a local model's context. The usual one has those that were tuned for it."""
    return settings if context == USUAL_CONTEXT else budgets(settings, context - _fixed(settings))


def within_window(context: int | None, window: int | None) -> int | None:
    """Lower `--context` to what the model was made for, and say so."""
    if context and window and context > window:
        log.warning("The model reads at most %d tokens, so --context is lowered to that.", window)
        return window
    return context


def default_context(*, on_gpu: bool, adapted: bool, cached_tokens: int, window: int | None) -> int:
    """Choose a local model's context. A CPU reads slowly, and on a GPU the cache should hold two conversations."""
    roomy = min(ADAPTER_CONTEXT if adapted else INSTRUCT_CONTEXT, cached_tokens // 2)
    context = max(USUAL_CONTEXT, roomy) if on_gpu else USUAL_CONTEXT
    return min(context, window or context)


def _fixed(settings: ReplySettings) -> int:
    return settings.reminder_tokens + max(settings.long_reply_tokens, settings.laid_out_tokens)


USUAL_CONTEXT = context_of(DEFAULTS)

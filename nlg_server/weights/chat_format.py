"""Running the Jinja chat template that comes with a model, in a sandbox and without transformers."""

import re
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, NoReturn

from jinja2 import TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from nlg_server.errors import SetupError, first_line
from nlg_server.weights.config import read_settings

THINKING_OFF = {"enable_thinking": False, "thinking": False}
TRIAL = ("system", "user", "assistant", "user")

_PLACE = re.compile(r"⟦(\d+)⟧")
_GENERATION = re.compile(r"(\{%[-+]?\s*)(end)?generation(?=\s*[-+]?%\})")  # Transformers' own tag, used in training.


class ChatFormat:
    """The template sees only a mark in each text's place, so that a phrase such as `/think` can't steer it."""

    def __init__(self, folder: Path) -> None:
        settings = read_settings(folder / "special_tokens_map.json") | read_settings(folder / "tokenizer_config.json")
        self._tokens = {name: _content(token) for name, token in settings.items() if name.endswith("_token") and token}
        jinja = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        )
        jinja.globals |= {"raise_exception": _refuse, "strftime_now": lambda form: datetime.now().strftime(form)}
        try:
            source = _GENERATION.sub(lambda tag: tag[1] + ("endif" if tag[2] else "if true"), _source(folder, settings))
            self._template = jinja.from_string(source)
            self._has_system = self._keeps_system_first()
            if not _is_in_order(self._outline(TRIAL, self._has_system)):
                raise TemplateError("it drops or moves messages")
        except SetupError:
            raise
        except Exception as error:  # A template can raise anything.
            raise SetupError(f"The chat template in {folder} can't be used ({first_line(error)}).") from None

    def render(self, messages: Sequence[tuple[str, str, object]]) -> tuple[str, list[tuple[int, int]]]:
        """Lay out a system message and alternating turns, and open a reply. Give the place of each text too."""
        text, *parts = _PLACE.split(self._outline([role for role, *_ in messages], self._has_system))
        spans = []
        for number, after in zip(parts[::2], parts[1::2], strict=True):
            content = messages[int(number)][1].strip()
            spans.append((len(text), len(text) + len(content)))
            text += content + after
        return text, spans

    def _keeps_system_first(self) -> bool:
        """Some templates refuse a system message. Mistral's moves it to the last turn, where no cache would keep it."""
        try:
            return _is_in_order(self._outline(TRIAL, has_system=True))
        except TemplateError:
            return False

    def _outline(self, roles: Sequence[str], has_system: bool) -> str:
        messages = [{"role": role, "content": f"⟦{number}⟧"} for number, role in enumerate(roles)]
        if not has_system:
            messages[:2] = [{"role": "user", "content": "⟦0⟧\n\n⟦1⟧"}]
        text = self._template.render(
            messages=messages, add_generation_prompt=True, tools=None, documents=None, **THINKING_OFF, **self._tokens
        )
        # Some templates start the model thinking, whatever they are told.
        return f"{text.rstrip()}\n\n</think>\n\n" if text.rstrip().endswith("<think>") else text


def _source(folder: Path, settings: dict[str, Any]) -> str:
    path = folder / "chat_template.jinja"
    source = path.read_text(encoding="utf-8") if path.exists() else settings.get("chat_template")
    if isinstance(source, list):
        source = {each["name"]: each["template"] for each in source}.get("default")
    if not source:
        raise SetupError(
            f"The model in {folder} has no chat template. Choose its instruct version, "
            "or teach it to chat with `mien train generator --base`."
        )
    return source


def _content(token: Any) -> Any:
    return token.get("content") if isinstance(token, dict) else token


def _is_in_order(outline: str) -> bool:
    return _PLACE.findall(outline) == [str(number) for number in range(len(TRIAL))]


def _refuse(message: str) -> NoReturn:
    raise TemplateError(message)

"""One model on a server: finding it, trying it, and remembering how it must be asked."""

import logging
import threading
from collections.abc import Sequence

from tenacity import RetryCallState, retry, stop_before_delay

from nlg_server.errors import SetupError
from nlg_server.generators.remote.catalogue import Listed, listed_models, loaded_window
from nlg_server.generators.remote.client import BUSY, REFUSALS, Client, ServerError
from nlg_server.generators.remote.completion import Completion, read_completion
from nlg_server.generators.remote.dialect import Dialect, negotiate, request_body
from nlg_server.generators.remote.options import RemoteOptions
from nlg_server.prompts.prompt import Message

MIN_WINDOW, ASSUMED_WINDOW = 1024, 4096
MAX_WINDOW = 32_768  # Of what a server offers. Each token is paid for, in time or money, on every reply.
THINKING_TOKENS = 2048
TRIAL = (Message("system", "You are a friendly librarian."), Message("user", "Say hello in three words."))
TRIAL_TOKENS, TRIAL_SECONDS = 64, 70  # Long enough for a limit per minute to pass.
MAX_TRIED, NAMES_IN_ERROR = 5, 10

log = logging.getLogger(__name__)


class RemoteModel:
    """A model that has answered a trial. Several threads may use it at once."""

    def __init__(self, client: Client, listed: Listed, context: int | None = None) -> None:
        self.client, self.listed, self._context = client, listed, context
        self.offered_window = listed.window
        self.thinks = False
        self._adapting = threading.Lock()
        self.dialect, answer = negotiate(self._patient_trial)
        if not self.offered_window and client.place != "internet":  # The trial has had it loaded.
            self.offered_window = loaded_window(client, listed.name)
        if self.window < MIN_WINDOW:
            raise SetupError(
                f"{listed.name} has a window of {self.window} tokens, and Mien needs {MIN_WINDOW}. "
                "Start its server with a larger context."
            )
        if not (answer.finished and answer.text):  # It may have been cut off while it thought, with no sign of that.
            silent, self.thinks = not answer.text, True
            answer = self._patient_trial(self.dialect)
            answer = answer._replace(thought=answer.thought or (silent and bool(answer.text)))
        self.thinks = answer.thought
        if not answer.text:
            cause = (
                f"was still thinking after {self.thinking_tokens} tokens" if self.thinks else "answered with nothing"
            )
            raise ServerError(0, f"it {cause}")

    @property
    def window(self) -> int:
        """The tokens that a prompt and its reply may take together."""
        return self._context or min(self.offered_window, MAX_WINDOW) or ASSUMED_WINDOW

    @property
    def window_is_assumed(self) -> bool:
        return not (self._context or self.offered_window)

    @property
    def thinking_tokens(self) -> int:
        """What is added to each reply's limit, for a model whose thinking can't be turned off."""
        return min(THINKING_TOKENS, self.window // 3) if self.thinks else 0

    def complete(
        self, messages: Sequence[Message], max_tokens: int, seed: int, images: Sequence[str] = ()
    ) -> Completion:
        """Ask for one reply."""
        allowed_for = self.thinks
        answer = self._ask(self.dialect, messages, max_tokens, seed, images)
        if answer.thought and not allowed_for:
            self.thinks = True
            return answer if answer.finished else self.complete(messages, max_tokens, seed, images)
        if allowed_for and not answer.finished and not (answer.thought and answer.text):
            raise ServerError(0, f"it was still thinking after {self.thinking_tokens} tokens")
        return answer

    def adapt(self, refused: Dialect) -> bool:
        """After a refusal, tell whether there is another dialect to try. If none works, raise the server's reason."""
        with self._adapting:
            if self.dialect == refused:
                self.dialect, _ = negotiate(self._trial, refused)
                if lost := refused - self.dialect:
                    log.warning("The model's server now refuses: %s. Mien does without.", ", ".join(sorted(lost)))
            return self.dialect != refused

    def _ask(
        self, dialect: Dialect, messages: Sequence[Message], max_tokens: int, seed: int, images: Sequence[str] = ()
    ) -> Completion:
        body = request_body(dialect, messages, max_tokens + self.thinking_tokens, seed, images)
        return read_completion(self.client.call("chat/completions", {"model": self.listed.name, **body}))

    def _trial(self, dialect: Dialect) -> Completion:
        return self._ask(dialect, TRIAL, TRIAL_TOKENS, 1)

    def _patient_trial(self, dialect: Dialect) -> Completion:
        return patiently(self._trial)(dialect)


def open_model(client: Client, options: RemoteOptions) -> RemoteModel:
    """Try the model that is named, or else the server's models in turn until one chats."""
    try:
        listed = patiently(listed_models)(client)
    except ServerError as error:
        if not options.model:
            raise SetupError(f"Can't list the models at {client.address} ({error}). {_advice(error, [])}") from None
        listed = []
    failures = []
    for each in _worth_trying(client, listed, options.model):
        try:
            return RemoteModel(client, each, options.context)
        except ServerError as error:
            failures.append(f"{each.name} at {client.address} gave no trial reply ({error}). {_advice(error, listed)}")
            if error.status not in (*REFUSALS, 404):
                break
    raise SetupError(failures[0])


def _worth_trying(client: Client, listed: list[Listed], name: str | None) -> list[Listed]:
    if name:
        # A server with one model, such as llama.cpp's, answers to any name.
        same = [each for each in listed if each.name == name or len(listed) == 1]
        return [Listed(name, same[0].window if same else 0)]
    if not listed:
        raise SetupError(f"{client.address} lists no model. Load one there, or set MIEN_REMOTE_MODEL.")
    own = [each for each in listed if not each.is_relayed]
    if not own or (client.place == "internet" and len(listed) > 1):  # What costs money is the owner's choice.
        raise SetupError(f"Choose a model at {client.address}. {_choices(listed)}")
    return sorted(own, key=lambda each: not each.may_chat)[:MAX_TRIED]


def _advice(error: ServerError, listed: list[Listed]) -> str:
    if error.status in (401, 403):
        return "Check MIEN_REMOTE_KEY."
    if error.status in BUSY:
        return "Try again later."
    return _choices(listed) if listed else "Check that the server is running, and its address."


def _choices(listed: list[Listed]) -> str:
    names = [each.name for each in listed if each.may_chat]
    more = " and more" if len(names) > NAMES_IN_ERROR else ""
    offer = f"It lists: {', '.join(names[:NAMES_IN_ERROR])}{more}." if names else "It lists none."
    return f"Set MIEN_REMOTE_MODEL to a chat model. {offer}"


def _pause(state: RetryCallState) -> float:
    error = state.outcome and state.outcome.exception()
    return getattr(error, "retry_after", None) or min(state.attempt_number, 5)


def _is_worth_waiting(state: RetryCallState) -> bool:
    """A server answers 503 while it loads. A 429 that names no pause may be a spent quota, which doesn't pass."""
    error = state.outcome and state.outcome.exception()
    if not (isinstance(error, ServerError) and error.status in BUSY):
        return False
    return error.status == 503 or error.retry_after is not None or state.attempt_number < 3


patiently = retry(retry=_is_worth_waiting, wait=_pause, stop=stop_before_delay(TRIAL_SECONDS), reraise=True)

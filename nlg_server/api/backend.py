"""What the endpoints need: the models in this process (`Service`), or in others (`Replicas`)."""

from typing import Protocol

from nlg_server.schema import Reply, ReplyRequest, ScoredReading, Screening


class Backend(Protocol):
    """Each call raises `Unavailable` while the models are loading or overloaded."""

    def load(self) -> None:
        """Load the models, blocking until they are warm."""

    @property
    def ready(self) -> bool:
        """Tell whether the models can answer. This may block briefly."""

    async def reply(self, request: ReplyRequest) -> Reply: ...

    async def screen(self, request: ReplyRequest) -> Screening: ...

    async def read(self, texts: list[str]) -> list[ScoredReading]: ...

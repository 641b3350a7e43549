"""What a seq2seq model's folder says about itself."""

from typing import Any, Literal

from pydantic import BaseModel, PositiveInt


class Shape(BaseModel, frozen=True):
    """The network's sizes and switches. `encoder` counts the units of each direction."""

    embedding: PositiveInt
    encoder: PositiveInt
    hidden: PositiveInt
    dropout: float = 0
    turns: PositiveInt = 3
    cell: Literal["gru", "lstm"] = "gru"
    attention: bool = True
    persona: bool = True
    emotion: Literal["encoder", "decoder"] | None = "decoder"
    affect: bool = False


class Seq2SeqDescription(BaseModel):
    """The network, and how it was trained."""

    version: Literal[1] = 1
    task: Literal["seq2seq"] = "seq2seq"
    shape: Shape
    settings: dict[str, Any] = {}
    data: dict[str, str] = {}

"""The records of a tree of boxes, as a session keeps it. They hold neither text nor verdicts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self


@dataclass(frozen=True)
class Span:
    """A node holds the prompts from `start` up to `stop` in its tree's order. It comes after its parent."""

    parent: int | None
    start: int
    stop: int


@dataclass(frozen=True)
class Placed(Span):
    rect: Sequence[float] = (0, 0, 1, 1)  # left, top, width and height, as shares of the parent's
    log_volume: float = 0.0
    general: Sequence[int] = ()  # the places of the more general prompts outside it
    mode: int = 0  # in a family, the mode whose rule it is


@dataclass(frozen=True)
class BoxTree:
    mark: str  # changes with what the tree was made from
    nodes: Sequence[Placed]
    ids: Sequence[str] = ()  # of a data set's cases, in the tree's order
    log_volumes: Sequence[float] = ()
    cut: int = 0  # prompts that were too long to be read whole

    @classmethod
    def load(cls, stored: Mapping[str, Any]) -> Self:
        return cls(**{**stored, "nodes": [Placed(**each) for each in stored["nodes"]]})

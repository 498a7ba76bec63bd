"""What the readers of other tools' logs have in common."""

from __future__ import annotations

from typing import Any, NamedTuple

Row = dict[str, Any]


class Log(NamedTuple):
    tool: str
    model: str | None
    rows: list[Row]  # under the plain column names


def share(score: Any) -> float | None:
    """A score on any other scale than 0 to 1 is no verdict."""
    return float(score) if isinstance(score, int | float) and 0 <= score <= 1 else None

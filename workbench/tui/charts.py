"""A scatter plot in characters."""

from __future__ import annotations

from collections.abc import Iterable

from rich.text import Text

from workbench.tui import draw

Mark = tuple[float, float, str, str]  # its place from 0 to 1 on each axis, its character and its style
_MARGIN = 6


def scatter(marks: Iterable[Mark], width: int, height: int, across: tuple[str, str, str]) -> list[Text]:
    """Plots the marks, later ones over earlier. `across` labels the left end, the middle and the right end."""
    columns = max(8, width - _MARGIN)
    cells = [[(" ", "")] * columns for _ in range(height)]
    for x, y, sign, style in marks:
        cells[round((1 - min(1, max(0, y))) * (height - 1))][round(min(1, max(0, x)) * (columns - 1))] = sign, style
    ticks = {0: "100%", (height - 1) // 2: "50%", height - 1: "0%"}
    lines = [draw.line((f"{ticks.get(at, ''):>4} │", "muted"), *row) for at, row in enumerate(cells)]
    left, middle, right = across
    return [*lines, draw.muted(" " * _MARGIN + left + middle.center(columns - len(left) - len(right)) + right)]

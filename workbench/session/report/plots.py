"""Plots, as shapes that the page draws in SVG."""

from __future__ import annotations

from collections.abc import Sequence

from workbench.core.stats import Estimate
from workbench.core.text import one_line
from workbench.session.heat import HeatMap
from workbench.session.report.blocks import Plot, Shape, Table

_ROW, _LABELS, _SCALE = 22, 190, 400
_CELL = 52


def label(x: float, y: float, text: str, anchor: str = "start", style: str = "") -> Shape:
    return Shape("text", {"x": x, "y": y, "text-anchor": anchor, "class": style}, text)


def stroke(x1: float, y1: float, x2: float, y2: float, style: str = "axis") -> Shape:
    return Shape("line", {"x1": x1, "y1": y1, "x2": x2, "y2": y2, "class": style})


def intervals(caption: str, rows: Sequence[tuple[str, Estimate, str]]) -> Plot:
    """Each row has a name, a rate with its interval, and a style."""
    bottom, shapes = _ROW * len(rows), []
    for step in range(5):
        x = _LABELS + _SCALE * step / 4
        shapes += [stroke(x, 0, x, bottom), label(x, bottom + 14, f"{step / 4:.0%}", "middle", "faint")]
    for at, (name, estimate, style) in enumerate(rows):
        y = _ROW * (at + 0.5)
        low, value, high = (_LABELS + _SCALE * each for each in (estimate.low, estimate.value, estimate.high))
        shapes += [
            label(_LABELS - 10, y + 4, one_line(name, 26), "end"),
            stroke(low, y, high, y, style),
            Shape("circle", {"cx": value, "cy": y, "r": 4, "class": style}),
            label(_LABELS + _SCALE + 12, y + 4, str(estimate)),
        ]
    return Plot(caption, _LABELS + _SCALE + 110, bottom + 20, shapes)


def heat(grid: HeatMap, across: str, down: str) -> Plot:
    left = 90
    shapes = [
        label(left + _CELL * (at + 0.5), 14, one_line(name, 7), "middle", "faint")
        for at, name in enumerate(grid.columns)
    ]
    rows = [(f"{down} \\ {across}", *grid.columns)]
    for at, (name, cells) in enumerate(zip(grid.rows, grid.cells, strict=True), start=1):
        shapes.append(label(left - 8, _ROW * at + 15, one_line(name, 11), "end", "faint"))
        rows.append((name, *(f"{cell.value:.0%}" if cell.total else "" for cell in cells)))
        for column, cell in enumerate(cells):
            if cell.total:
                x, y = left + _CELL * column, _ROW * at
                box = {"x": x, "y": y, "width": _CELL - 2, "height": _ROW - 2, "fill-opacity": 0.04 + 0.7 * cell.value}
                style = {"class": "fail", "stroke-width": "0"}
                shapes.append(Shape("rect", {**box, **style}, tip=f"{cell.count} of {cell.total} failed"))
                shapes.append(label(x + _CELL / 2, y + 14, f"{cell.value:.0%}", "middle"))
    caption = f"The share of cases asked that failed, by {across} (across) and {down} (down)."
    return Plot(caption, left + _CELL * len(grid.columns), _ROW * (len(grid.rows) + 1), shapes, Table(rows))

"""Plots, as shapes that the page draws in SVG."""

from collections.abc import Sequence

from workbench.core.statistics.stats import Estimate, Rate
from workbench.core.text import one_line
from workbench.modes.describe.heat import HeatMap
from workbench.report.blocks import Plot, Shape, Table

_ROW, _LABELS, _SCALE = 22, 190, 400
_CELL = 52
SQUARE = 410, 285


def label(x: float, y: float, text: str, anchor: str = "start", style: str = "") -> Shape:
    return Shape("text", {"x": x, "y": y, "text-anchor": anchor, "class": style}, text)


def stroke(x1: float, y1: float, x2: float, y2: float, style: str = "axis") -> Shape:
    return Shape("line", {"x1": x1, "y1": y1, "x2": x2, "y2": y2, "class": style})


def intervals(caption: str, rows: Sequence[tuple[str, Estimate, str]]) -> Plot:
    """A plot of rates with their intervals. Each row has a name, an estimate and a style."""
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


def square(across: str, down: str, ticks: Sequence[tuple[float, str]] = ()) -> list[Shape]:
    """The axes of a plot whose points are placed by `spot`."""
    quarters = [(step / 4, f"{step / 4:.0%}") for step in range(5)]
    shapes = [label(*spot(0.5, -0.17), across, "middle"), label(*spot(0, 1.05), down)]
    for share, name in quarters:
        shapes += [stroke(*spot(0, share), *spot(1, share)), label(*spot(-0.02, share - 0.02), name, "end", "faint")]
    return shapes + [label(*spot(share, -0.08), name, "middle", "faint") for share, name in ticks or quarters]


def spot(x: float, y: float) -> tuple[float, float]:
    return 50 + 330 * x, 240 - 210 * y


def calibration(bins: Sequence[tuple[float, Rate]]) -> Plot:
    shapes = [*square("confidence", "pass rate"), stroke(*spot(0, 0), *spot(1, 1))]
    for confidence, rate in bins:
        x, y = spot(confidence, rate.value)
        shapes.append(stroke(*spot(confidence, rate.estimate.low), *spot(confidence, rate.estimate.high), "accent"))
        shapes.append(Shape("circle", {"cx": x, "cy": y, "r": 4, "class": "accent"}, tip=f"{rate} of {rate.total}"))
    rows = [("confidence", "pass rate", "probes"), *((f"{c:.0%}", str(rate), str(rate.total)) for c, rate in bins)]
    return Plot("Calibration. A target whose confidence is right lies on the diagonal.", *SQUARE, shapes, Table(rows))

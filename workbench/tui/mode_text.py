"""How a mode reads: its rates, its examples and its heat map."""

from __future__ import annotations

import re
from collections.abc import Sequence

from rich.text import Text

from workbench.core.records import Result
from workbench.modes import heat
from workbench.modes.mode import Mode
from workbench.session import wording
from workbench.tui import draw

_CELL = 6
_FEW = 6


def rates(mode: Mode, width: int) -> list[Text]:
    if not mode.inside.total:
        return []
    bar = max(10, min(40, width - 44))
    sides = (("inside", mode.inside, "fail"), ("outside", mode.outside, "pass"))
    return [
        draw.line(
            (f"{name:<8}", "muted"), draw.rate_bar(rate, bar, style), f" {rate!s:>13} of {rate.total} {mode.basis}"
        )
        for name, rate, style in sides
        if rate.total
    ]


def exchanges(shown: Sequence[Result], width: int, heading: str = "") -> list[Text]:
    lines = [draw.line(draw.glyph(each.verdict), " ", wording.exchange(each, 2 * width - 36)) for each in shown]
    return [draw.heading(heading), *lines] if heading and lines else lines


def pair(shown: Sequence[Result], width: int) -> list[Text]:
    """The failing and the passing case, with the few words that tell them apart picked out."""
    lines, words = exchanges(shown, width), [set(each.case.text.split()) for each in shown]
    for line, own, other in zip(lines, words, words[::-1], strict=True):
        if 0 < len(own - other) <= _FEW:
            for word in re.finditer(r"\S+", line.plain.rpartition(" -> ")[0]):
                line.stylize("heading" if word[0] in own - other else "none", *word.span())
    return lines


def heat_lines(plotted: heat.Plotted, across: str, down: str, width: int) -> list[Text]:
    grid = heat.heat_map(plotted, across, down, max(2, min(12, (width - 11) // _CELL)))
    size = max(_CELL, min(max(map(len, grid.columns), default=0) + 1, (width - 11) // max(1, len(grid.columns))))
    title = (f"Failure by {across} → and {down} ↓", "heading"), ("  [ and ] change them", "muted")
    lines = [draw.line(*title), draw.columns(width, ("", 9), *(((label, "muted"), size - 1) for label in grid.columns))]
    for label, cells in zip(grid.rows, grid.cells, strict=True):
        shades = (draw.shade(cell.value) if cell.total else (" ", "") for cell in cells)
        name = draw.columns(9, ((label, "muted"), -9))
        lines.append(draw.line(name, " ", *((sign * size, style) for sign, style in shades)))
    return [*lines, draw.muted("Failing: · to 20%  ░ 40%  ▒ 60%  ▓ 80%  █ more; blank if not asked")]

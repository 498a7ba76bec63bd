"""How a mode reads: its rates, its examples and its heat map."""

import re
from collections.abc import Sequence

from rich.text import Text

from workbench.core.records import Result
from workbench.modes import heat
from workbench.modes.mode import Mode
from workbench.session import wording
from workbench.session.reading import ModeCard
from workbench.tui import draw

_CELL = 6
_FEW = 6


def _rates(mode: Mode, width: int) -> list[Text]:
    sides = (("inside", mode.inside, "fail"), ("outside", mode.outside, "pass")) if mode.inside.total else ()
    counted = ((name, rate, style, rate.cases(mode.basis)) for name, rate, style in sides if rate.total)
    return [draw.rate_line(name, rate, width - 44, style, total) for name, rate, style, total in counted]


def summary(card: ModeCard, width: int) -> list[Text]:
    mode, symptoms = card.mode, ", ".join(f"{name} ({count})" for name, count in card.mode.symptoms.items())
    facts = draw.fields(
        ("Symptoms", symptoms or "none"),
        ("Signs", card.signs or ("not measured; i measures them", "muted")),
        ("Covers", f"{mode.share:.1%} of {mode.source}; {mode.size:,} cases in this session"),
        ("Your note", mode.note),
        ("Due", "It was confirmed without allowing for groups. t tests it again." if mode.retest_due else ""),
    )
    title = draw.line(draw.badge(mode.status), "  ", (mode.title, "heading"))
    rule = draw.fields(
        ("Rule", mode.boundary.rule), ("What", mode.what), ("Error", mode.error.expression if mode.error else "")
    )
    return [title, *rule, *_rates(mode, width), *_pair(card.pair, width), *facts, draw.muted(mode.why), draw.BLANK]


def exchanges(shown: Sequence[Result], width: int, heading: str = "") -> list[Text]:
    lines = [draw.line(draw.glyph(each.verdict), " ", wording.exchange(each, 2 * width - 36)) for each in shown]
    return [draw.heading(heading), *lines] if heading and lines else lines


def _pair(shown: Sequence[Result], width: int) -> list[Text]:
    """The failing and the passing case, with the few words that tell them apart picked out."""
    lines, words = exchanges(shown, width), [set(each.case.text.split()) for each in shown]
    for line, own, other in zip(lines, words, words[::-1], strict=True):
        if 0 < len(own - other) <= _FEW:
            for word in re.finditer(r"\S+", line.plain.rpartition(" -> ")[0]):
                line.stylize("heading" if word[0] in own - other else "none", *word.span())
    return lines


def heat_lines(plotted: heat.Plotted, first: Sequence[str], turns: tuple[int, int], width: int) -> list[Text]:
    """Draws the heat map. Its axes are the parameters that are this many turns along, with those in `first` first."""
    if len(names := heat.parameters(plotted, first)) < 2:
        return []
    across, down = names.pop(turns[0] % len(names)), names[turns[1] % len(names)]
    grid = heat.heat_map(plotted, across, down, max(2, min(12, (width - 11) // _CELL)))
    size = max(_CELL, min(max(map(len, grid.columns), default=0) + 1, (width - 11) // max(1, len(grid.columns))))
    title = (f"Failure by {across} → and {down} ↓", "heading"), ("  [ and ] change them", "muted")
    lines = [draw.line(*title), draw.columns(width, ("", 9), *(((label, "muted"), size - 1) for label in grid.columns))]
    for label, cells in zip(grid.rows, grid.cells, strict=True):
        shades = (draw.shade(cell.value) if cell.total else (" ", "") for cell in cells)
        name = draw.columns(9, ((label, "muted"), -9))
        lines.append(draw.line(name, " ", *((sign * size, style) for sign, style in shades)))
    return [*lines, draw.muted("Failing: · to 20%  ░ 40%  ▒ 60%  ▓ 80%  █ more; blank if not asked"), draw.BLANK]

"""Signs: how well each separates failures from matched passes, drawn on the tokens of a pair."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from rich.text import Text

from workbench.core.investigation import Evidence
from workbench.core.records import Result
from workbench.core.stats import Estimate
from workbench.core.text import one_line
from workbench.findings import signs
from workbench.modes.mode import Mode
from workbench.session import wording
from workbench.signs.catalogue import READINGS, Sign
from workbench.store import results
from workbench.store.file import Store
from workbench.tui import draw, links
from workbench.tui.desk import Desk
from workbench.tui.keys import action
from workbench.tui.view import View

_LEVELS = " ▁▂▃▄▅▆▇█"
_DRAWINGS = {
    "token confidence": "doubt",
    "token entropy": "entropy",
    "token margin": "closeness",
    "consistency": "samples",
    "answer entropy": "samples",
    "attention entropy": "attention",
    "attention Gini": "attention",
    "right answer's probability": "lens",
    "right answer's rank": "lens",
    "word reliance": "occlusion",
    "attribution spread": "attribution",
    "logit lens depth": "lens",
}
_LEGENDS = {
    "doubt": "Taller: the model was less sure of that token.",
    "entropy": "Taller: the likeliest tokens there were more evenly spread.",
    "closeness": "Taller: the runner-up was closer to that token.",
    "samples": "The sampled answers. Taller: more of the samples gave it.",
    "attention": "Taller: more attention went to that token while answering.",
    "occlusion": "A bar: leaving that part out changes the answer.",
    "attribution": "Taller: the answer leans more on that token.",
    "lens": "Each layer's likeliest token, first to last. Taller: more probability on the right token.",
}


def weighted(pieces: Sequence[tuple[str, float]], width: int, relative: bool) -> list[Text]:
    """Text with a bar under each piece, so that the weights can be read without colour."""
    top = max((weight for _, weight in pieces), default=0) or 1 if relative else 1
    lines = [Text(), Text()]
    for piece, weight in pieces:
        text = draw.line(
            (piece.replace("\n", "↵")[: width - 1], draw.shade(weight / top)[1] if weight / top >= 0.2 else "")
        )
        if lines[-2].cell_len + text.cell_len > width:
            lines += [Text(), Text()]
        gap = len(text.plain) - len(text.plain.lstrip())
        lines[-2].append_text(text)
        lines[-1].append(" " * gap + _LEVELS[round(8 * min(1, weight / top))] * (text.cell_len - gap), "accent")
    return lines


def _drawn(name: str, result: Result, drawing: Mapping[str, Any], width: int) -> list[Text]:
    value = f"  {name} {drawing[name]:.3g}" if name in drawing else ""
    lines = [draw.line(draw.glyph(result.verdict), " ", wording.exchange(result, 200), (value, "accent"))]
    kind = _DRAWINGS.get(name, "")
    pieces = drawing.get(kind, [])
    if kind == "lens":
        pieces = [(f" {one_line(token, 6) or '␣'}", weight) for token, weight in pieces]
    return lines + (weighted(pieces, width, relative=kind in ("attribution", "attention")) if pieces else [])


class SignsView(View[Sign]):
    scope = "signs"
    purpose = (
        "A sign is a measurement that may explain a symptom. It is scored by how well it tells failures from "
        "matched passes, and no signal is a normal result. Press m to measure them."
    )

    def __init__(self, desk: Desk, mode: Mode | None) -> None:
        super().__init__(desk)
        self.title, self._mode = f"signs of mode {mode.id}" if mode else "signs", mode
        self._found: signs.Signs | None = None
        self._pair = 0

    def load(self, store: Store) -> signs.Signs | None:
        return signs.measured(store, self._mode.id if self._mode else None)

    def take(self, loaded: signs.Signs | None) -> None:
        self._found = loaded
        super().take(
            sorted(loaded.signs, key=lambda sign: (bool(sign.unavailable), not sign.separates)) if loaded else []
        )

    def key(self, row: Sign) -> str:
        return row.name

    def header(self, width: int) -> Text:
        return draw.columns(width, ("sign", 26), ("AUROC", 16), (draw.line("0   0.5   1"), 11), ("result", 0))

    def row(self, row: Sign, width: int) -> Text:
        bar = (
            ""
            if row.unavailable
            else draw.interval(Estimate(row.auroc, row.low, row.high), 11, "fail" if row.separates else "muted")
        )
        result = (row.result.replace("separates:", "●"), "fail" if row.separates else "muted")
        return draw.columns(
            width, (row.name + " (control)" * row.is_control, 26), (row.area, 16), (bar, 11), (result, 0)
        )

    def detail(self, row: Sign, width: int) -> list[Text]:
        reading = READINGS[row.name]
        counted = f" ({row.failures} failures, {row.passes} passes)" if row.failures else ""
        lines = [draw.line((row.name, "heading"), f"  {row.result}{counted}"), draw.field("Shows", reading.shows)]
        if self._found and not row.unavailable:
            lines += [draw.muted(_LEGENDS[_DRAWINGS[row.name]])] if row.name in _DRAWINGS else []
            for result in results.get_all(self.store, self._shown_pair):
                lines += _drawn(row.name, result, self._found.drawings.get(result.case.id, {}), width)
        return [*lines, draw.field("Cannot show", reading.cannot_show), draw.field("Try next", reading.try_next)]

    @property
    def _shown_pair(self) -> Sequence[str]:
        return self._found.pairs[self._pair % len(self._found.pairs)] if self._found else ()

    def evidence(self) -> list[Evidence]:
        mode = self._mode.id if self._mode else ""
        return [
            Evidence("sign", f"{sign.name}@{mode}", f"{sign.name}: {sign.area} {sign.result}") for sign in self.chosen()
        ]

    @action("m", "measure")
    def measure(self) -> None:
        """Measure the signs"""
        from workbench.runs.signs import MeasureSigns
        from workbench.tui import starting

        starting.spend(self.desk, "Measure signs", signs.USUAL_BUDGET, partial(MeasureSigns.plan, mode=self._mode))

    @action("n", "next pair")
    def next_pair(self) -> None:
        """Draw the next failure with its matched pass"""
        self._pair += 1

    @action("enter", "cases")
    def cases(self) -> None:
        """Go to this pair's cases"""
        if self._shown_pair:
            links.cases(self.desk, f"id:{','.join(self._shown_pair)}", "pair")()

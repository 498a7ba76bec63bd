"""Signs: how well each separates failures from matched passes, drawn on the tokens of a pair."""

from collections.abc import Mapping, Sequence
from typing import Any

from rich.text import Text

from workbench.app import views
from workbench.app.cases import browsing
from workbench.app.handle import OpenSession
from workbench.core.investigation import Citation
from workbench.core.records import Result
from workbench.core.statistics.stats import Estimate
from workbench.core.text import one_line
from workbench.findings import signs
from workbench.modes.mode import Mode
from workbench.session import wording
from workbench.signs.catalogue import GUIDES, Sign, Signs
from workbench.tui import draw, slow
from workbench.tui.forms import starting
from workbench.tui.keys import action, row_action
from workbench.tui.messages import Message, ShowCases
from workbench.tui.view import View

_LEVELS = " ▁▂▃▄▅▆▇█"
_SIGNS_DRAWN_AS = {
    "doubt": ["token confidence"],
    "entropy": ["token entropy"],
    "closeness": ["token margin"],
    "samples": ["consistency", "answer entropy"],
    "attention": ["attention entropy", "attention Gini"],
    "occlusion": ["word reliance"],
    "attribution": ["attribution spread"],
    "lens": ["right answer's probability", "right answer's rank", "logit lens depth"],
}
_DRAWINGS = {sign: kind for kind, names in _SIGNS_DRAWN_AS.items() for sign in names}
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
        style = draw.shade(weight / top)[1] if weight / top >= 0.2 else ""
        text = draw.line((piece.replace("\n", "↵")[: width - 1], style))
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
        "matched passes, and no signal is a normal result. Press i to measure them."
    )
    keyed_by, is_short = "name", True
    columns = (("sign", 26), ("AUROC", 16), (draw.line("0   0.5   1"), 11), ("result", 0))
    _found: Signs | None = None
    _turn = 0

    def __init__(self, subject: Mode | None, wanted: str | None = None) -> None:
        super().__init__(subject, wanted)
        self.title = f"signs of mode {subject.id}" if subject else "signs"

    def load(self, session: OpenSession) -> Signs | None:
        return views.measured_signs(session, self.subject and self.subject.id)

    def take(self, loaded: Signs | None) -> None:
        self._found = loaded
        super().take(sorted(loaded.signs, key=lambda s: (bool(s.unavailable), not s.separates)) if loaded else [])

    @property
    def _pair(self) -> Sequence[str]:
        return self._found.pairs[self._turn % len(self._found.pairs)] if self._found else ()

    def read(self, session: OpenSession, row: Sign) -> tuple[Sign, list[Result]]:
        return row, [] if row.unavailable else browsing.by_id(session, self._pair)

    def cells(self, row: Sign) -> Sequence[draw.Part]:
        style = "fail" if row.separates else "muted"
        bar = "" if row.unavailable else draw.interval(Estimate(row.auroc, row.low, row.high), 11, style)
        name = f"{row.name} (control)" if row.is_control else row.name
        return name, row.area, bar, (row.result.replace("separates:", "●"), style)

    def detail(self, card: tuple[Sign, list[Result]], width: int) -> list[Text]:
        (row, pair), meaning = card, GUIDES[card[0].name]
        counts = f" ({row.failures} failures, {row.passes} passes)" if row.failures else ""
        lines = [draw.line((row.name, "heading"), f"  {row.result}{counts}"), draw.field("Shows", meaning.shows)]
        if self._found and not row.unavailable:
            lines += [draw.muted(_LEGENDS[_DRAWINGS[row.name]])] if row.name in _DRAWINGS else []
            for result in pair:
                lines += _drawn(row.name, result, self._found.drawings.get(result.case.id, {}), width)
        return [*lines, draw.field("Cannot show", meaning.cannot_show), draw.field("Try next", meaning.try_next)]

    def evidence(self, session: OpenSession) -> list[Citation]:
        mode = self.subject.id if self.subject else ""
        return [Citation("sign", f"{s.name}@{mode}", f"{s.name}: {s.area} {s.result}") for s in self.chosen()]

    @action("i", "measure")
    def measure(self) -> Message:
        """Inspect more cases: measure the signs"""

        def plan(session: OpenSession, budget: int) -> None:
            fields: dict[str, Any] = starting.in_background(session.path) | {"mode": self.subject and self.subject.id}
            slow.signs.measure_signs(slow.signs.SignsRequest(**fields, budget=budget))

        return starting.spend("Measure signs", signs.USUAL_BUDGET, plan)

    @row_action("n", "next pair")
    def next_pair(self, _: Sign) -> None:
        """Go to the next failure, with its matched pass"""
        self._turn += 1
        self.forget()

    @row_action("enter", "cases")
    def cases(self, _: Sign) -> Message:
        """Go to this pair's cases"""
        return ShowCases(f"id:{','.join(self._pair)}", "pair") if self._pair else None

"""The Diff pane: what changed from this session to another, or between two of its runs."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from rich.text import Text

from workbench.core.investigation import Evidence
from workbench.store.file import Store
from workbench.tui import documents, draw
from workbench.tui.desk import Desk
from workbench.tui.keys import action
from workbench.tui.view import View

if TYPE_CHECKING:
    from workbench.diff.compare import Diff

Row = tuple[str, str]  # `summary`, `mode` with its place, or how a case moved with its id
_SUMMARY: Row = ("summary", "")
_GLYPHS = {"regressed": "regressed", "lost": "unverified", "fixed": "fixed"}


class DiffPane(View[Row]):
    scope = "diff"
    title = "Diff"
    purpose = "A diff shows what another model or prompt fixed, and what it broke. D compares with another session."
    list_share = 0.35
    wide_share = 0.45
    fills = ("compare",)

    def __init__(self, desk: Desk, other: Path, runs: tuple[int, int] | None = None) -> None:
        super().__init__(desk)
        self._other, self._runs = other, runs
        self._diff: Diff | None = None
        self._within: int | None = None  # the place of the mode whose cases are listed

    def load(self, store: Store) -> Diff:
        """The comparison is made once, as it can take seconds. `r` makes it again."""
        from workbench.diff import compare, sides

        return self._diff or compare.compare(*sides.both(store.path, self._other, self._runs))

    def take(self, loaded: Diff) -> None:
        self._diff = loaded
        cases = [(move, case_id) for move, case_ids in loaded.moved.items() for case_id in case_ids]
        if self._within is None:
            super().take([_SUMMARY, *(("mode", str(at)) for at in range(len(loaded.modes))), *cases])
        else:
            super().take([row for row in cases if row[1] in loaded.modes[self._within].overlay.inside])

    @property
    def diff(self) -> Diff:
        assert self._diff  # there are rows only once it is loaded
        return self._diff

    def row(self, row: Row, width: int) -> Text:
        kind, name = row
        if row == _SUMMARY:
            state = "fail" if self.diff.regressions else "unverified" if self.diff.is_empty else "pass"
            sides = f" {self.diff.a.name} → {self.diff.b.name}: {self.diff.outcome}"
            return draw.columns(width, (draw.line(draw.glyph(state), (sides, "heading")), 0))
        if kind == "mode":
            mode = self.diff.modes[int(name)]
            rates = " → ".join(f"{rate.value:.0%}" if rate.total else "?" for rate in (mode.before, mode.after))
            return draw.columns(width, (draw.badge(mode.change), 11), (f"mode: {mode.title}", 0), (rates, -11))
        moved = draw.line(draw.glyph(_GLYPHS[kind]), (f" {kind}", "muted"))
        return draw.columns(width, (moved, 11), (self.diff.a.result(name).case.prompt, 0))

    def detail(self, row: Row, width: int) -> list[Text]:
        from workbench.report import diff_summary

        kind, name = row
        if row == _SUMMARY:
            warnings = [draw.line((f"! {each}", "unverified")) for each in self.diff.warnings]
            return [
                *warnings,
                *documents.lines([*diff_summary.overview(self.diff), *diff_summary.notes(self.diff)], width),
            ]
        if kind == "mode":
            return self._mode_card(int(name), width)
        reason = self.diff.b.result(name).checked.reason
        return [*documents.lines([diff_summary.versus(self.diff, name)], width), draw.BLANK, draw.muted(reason)]

    def _mode_card(self, at: int, width: int) -> list[Text]:
        mode, bar = self.diff.modes[at], max(10, min(40, width - 34))
        rates = [
            draw.line((f"{name:<8}", "muted"), draw.rate_bar(rate, bar, "fail"), f" {rate!s:>13} of {rate.total:,}")
            for name, rate in (("before", mode.before), ("after", mode.after))
        ]
        tested = f"Tested on cases that played no part in finding it: p = {min(mode.p_better, mode.p_worse):.2g}."
        shared = (
            f"Of the shared cases inside, {mode.paired.fixed:,} were fixed and {mode.paired.regressed:,} regressed."
        )
        heading = draw.line(draw.badge(mode.change), "  ", (mode.title, "heading"))
        return [heading, *rates, draw.line(mode.note or tested), draw.muted(f"{shared} Enter lists them.")]

    def evidence(self) -> list[Evidence]:
        if not (row := self.current):
            return []
        if row[0] in _GLYPHS:
            return [Evidence("case", row[1], f"{row[0]} in {self.diff.b.name}")]
        mode = self.diff.modes[int(row[1])] if row[0] == "mode" else None
        said = f"{mode.title}: {mode.change}; {mode.rates}" if mode else self.diff.outcome
        return [Evidence("diff", str(self._other), said)]

    @action("enter", "cases")
    def cases(self) -> None:
        """List the cases that changed inside this mode"""
        if self.current and self.current[0] == "mode":
            view = DiffPane(self.desk, self._other, self._runs)
            view._diff, view._within, view.title = self._diff, int(self.current[1]), "changed inside"
            view.purpose = "No case that both sides answered has changed inside this mode."
            self.desk.go(view)

    @action("n", "next kind")
    def next_kind(self) -> None:
        """Jump to the next kind of row: modes, regressed, lost, fixed"""
        kinds = [kind for kind, _ in self.rows]
        self.cursor = next((at for at in range(self.cursor, len(kinds)) if kinds[at] != kinds[self.cursor]), 0)

    @action("r")
    def again(self) -> None:
        """Compare again, with the replies that have come since"""
        self.desk.switch(show(self.desk, self._other, self._runs))


def show(desk: Desk, other: Path, runs: tuple[int, int] | None = None) -> DiffPane:
    """Makes the comparison the last pane, in place of any earlier one."""
    pane = DiffPane(desk, other, runs)
    desk.panes = [*(each for each in desk.panes if not isinstance(each, DiffPane)), pane]
    return pane

"""A case between its more general and its more specific neighbours, each with its verdict."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rich.text import Text

from workbench.core.investigation import Evidence
from workbench.core.records import Result
from workbench.session import wording
from workbench.store import results
from workbench.store.file import Store
from workbench.store.filters import term
from workbench.tui import draw, links
from workbench.tui.case_text import case_detail
from workbench.tui.desk import Desk
from workbench.tui.keys import action
from workbench.tui.panes.map import make_boxes
from workbench.tui.panes.runs import news
from workbench.tui.view import View

if TYPE_CHECKING:
    from workbench.findings.boxes.neighbours import Neighbour

Row = tuple[str, str, Result]  # how it stands to the case, how surely, and its result


class NeighboursView(View[Row]):
    scope = "neighbours"
    title = "neighbours"
    purpose = (
        "The cases that ask less than this one, and those that ask more, show which demand brings the failure. "
        "Press r to make the prompts' boxes, which calls no model."
    )
    fills = ("remake",)

    def __init__(self, desk: Desk, centre: Result) -> None:
        super().__init__(desk)
        self._centre, self.wanted = centre, centre.case.id

    def load(self, store: Store) -> list[Neighbour] | None:
        from workbench.findings.boxes import neighbours

        return neighbours.of_case(store, self._centre.case)

    def take(self, loaded: list[Neighbour] | None) -> None:
        rows: list[Row] = [(each.relation, f"{each.entailment:.2f}", each.result) for each in loaded or []]
        general = sum(row[0] == "more general" for row in rows)
        self.wanted = None if self.rows else self._centre.case.id
        super().take(
            [] if loaded is None else [*rows[:general][::-1], ("this case", "", self._centre), *rows[general:]]
        )
        self.top = min(self.top, max(0, self.cursor - 3))

    def when_empty(self) -> list[Text]:
        return [*super().when_empty(), *news(self.desk.status, "boxes")]

    def key(self, row: Row) -> str:
        return row[2].case.id

    def header(self, width: int) -> Text:
        about = "prompt" if len(self.rows) > 1 else "prompt (no other is more general or more specific)"
        return draw.columns(width, ("", 1), ("", 13), ("entails", -7), (about, 0))

    def row(self, row: Row, width: int) -> Text:
        relation, degree, result = row
        named = (relation, "muted" if degree else "accent")
        return draw.columns(width, (draw.glyph(result.verdict), 1), (named, 13), (degree, -7), (result.case.prompt, 0))

    def detail(self, row: Row, width: int) -> list[Text]:
        return case_detail(self.store, results.seq_of(self.store, self.key(row)) or 0, row[2], self.desk.status)

    def evidence(self) -> list[Evidence]:
        return [Evidence("case", self.key(row), wording.exchange(row[2], 80)) for row in self.chosen()]

    @action("enter", "case")
    def show_case(self) -> None:
        """Go to this case"""
        if self.current:
            links.cases(self.desk, term("id", self.key(self.current)), "case")()

    @action("v", "its neighbours")
    def walk(self) -> None:
        """List this one's neighbours in turn"""
        if self.current:
            self.desk.go(NeighboursView(self.desk, self.current[2]))

    @action("r")
    def remake(self) -> None:
        """Make the boxes that are missing; this calls no model"""
        make_boxes(self.desk)

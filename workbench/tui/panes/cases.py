"""A filtered list of cases. The Failures pane is one, and so is the list behind any group, node or mode."""

from __future__ import annotations

import json
from array import array
from collections.abc import Sequence
from functools import partial
from typing import Any

from rich.text import Text

from workbench.core.errors import WorkbenchError
from workbench.core.investigation import Evidence
from workbench.core.records import Label, Result, as_text
from workbench.core.text import one_line
from workbench.session import triage, wording
from workbench.store import filters, labels, modes, results
from workbench.store.file import Store
from workbench.tui import draw, links
from workbench.tui.case_text import case_detail, case_line
from workbench.tui.desk import Desk
from workbench.tui.dialogs import Editor, Field, Form, Picker, Then
from workbench.tui.keys import action
from workbench.tui.panes.runs import news
from workbench.tui.panes.signs import SignsView
from workbench.tui.view import View

_PAGE = 60


class CasesView(View[int]):
    scope = "cases"
    purpose = (
        "Cases are listed here for review, and your label overrides the check. After the verdict, c marks one that "
        "you confirmed, x one that you rejected, and j a judge's verdict."
    )
    fills = ("refilter", "baseline", "probe")
    suffix = ".jsonl"

    def __init__(self, desk: Desk, wanted: str, title: str, order: Sequence[int] | None = None) -> None:
        """`order` fixes the cases and their order, and the filter then narrows them."""
        super().__init__(desk)
        self.title, self.filter, self.sort, self._order = one_line(title, 30), wanted, "input order", order
        self._touched: set[int] = set()
        self._results: dict[int, Result] = {}
        self._lines: dict[int, tuple[Result, int, Text]] = {}

    def load(self, store: Store) -> tuple[tuple[str, str], Sequence[int]]:
        asked = self.filter, self.sort
        # A case that was just labelled may no longer match. It stays, so that rows never shift under the cursor.
        rows = filters.matching(store, *asked, also=list(self._touched))
        if self._order is not None:
            rows = array("l", filter(set(rows).__contains__, self._order))
        return asked, rows

    def take(self, loaded: tuple[tuple[str, str], Sequence[int]]) -> None:
        if loaded[0] == (self.filter, self.sort):
            self._results = {}
            super().take(loaded[1])

    def place_of(self, key: Any) -> int | None:
        if self.cursor < len(self.rows) and self.rows[self.cursor] == key:
            return self.cursor
        return self.rows.index(key) if key in self.rows else None

    def place(self) -> dict[str, Any]:
        return super().place() | {"filter": self.filter, "sort": self.sort}

    def restore(self, place: dict[str, Any]) -> None:
        super().restore(place)
        self.filter = place.get("filter", self.filter)
        self.sort = place["sort"] if place.get("sort") in filters.SORTS else self.sort

    def result(self, seq: int) -> Result:
        if seq not in self._results:
            at = (
                self.cursor
                if seq in self.rows[max(0, self.cursor - _PAGE) : self.cursor + _PAGE]
                else self.place_of(seq) or 0
            )
            near = self.rows[max(0, at - _PAGE) : at + _PAGE]
            self._results, self._lines = results.at(self.store, [seq, *near]), {}
        return self._results[seq]

    def when_empty(self) -> list[Text]:
        status = self.desk.status
        if status and status.totals.overall.total:
            said = (
                f"No case {'yet ' * (status.state == 'running')}matches {self.filter or 'this'}. / changes the filter."
            )
        else:
            said = "Verified failures are listed here for review. Press b to take a baseline, or P to probe."
        return [draw.line(said), *news(status, "ask")]

    def header(self, width: int) -> Text:
        about = f"{self.filter or 'all cases'}{'' if self.sort == 'input order' else f', by {self.sort}'}"
        return draw.columns(
            width, ("", 2), (f"prompt ({about})", 0), ("answer", max(8, width // 7)), ("reference", max(9, width // 8))
        )

    def row(self, row: int, width: int) -> Text:
        result = self.result(row)
        if (drawn := self._lines.get(row)) is None or drawn[0] is not result or drawn[1] != width:
            drawn = self._lines[row] = result, width, case_line(result, width)
        return drawn[2]

    def detail(self, row: int, width: int) -> list[Text]:
        return case_detail(self.store, row, self.result(row), self.desk.status)

    def as_text(self, row: int) -> str:
        result = self.result(row)
        fields = {"prompt": result.case.text, "response": result.reply.text, "reference": result.case.reference}
        return json.dumps(fields | {"verdict": result.verdict, "id": result.case.id}, ensure_ascii=False)

    def evidence(self) -> list[Evidence]:
        return [
            Evidence("case", self.result(seq).case.id, wording.exchange(self.result(seq), 80))
            for seq in self.chosen()[:200]
        ]

    @property
    def selected(self) -> Result:
        if self.current is None:
            raise WorkbenchError("There is no case here.")
        return self.result(self.current)

    def _decide(self, decide: partial[triage.Decision], advance: bool) -> None:
        if seqs := self.chosen():
            decision, here = decide(self.store, seqs), self.current
            self._touched.update(seqs)
            self._results, bulk, self.marked = {}, bool(self.marked), set()
            self.move(int(advance and not bulk))

            def revert(store: Store) -> None:
                decision.revert(store)
                self._results, self.cursor = {}, self.place_of(here) or 0

            self.desk.did(triage.Decision(decision.summary, revert))

    def _label(self, label: Label) -> None:
        self._decide(partial(triage.label, value=label), advance=True)

    @action("c", "confirm")
    def confirm(self) -> None:
        """Confirm that this is a failure, and advance"""
        self._label("confirmed")

    @action("x", "reject")
    def reject(self) -> None:
        """Reject it as a failure, and advance"""
        self._label("rejected")

    @action("s", "skip")
    def skip(self) -> None:
        """Skip it"""
        self.move(1)

    @action("/", "filter")
    def refilter(self) -> None:
        """Filter by words and fields"""

        def submit(text: str) -> None:
            filters.matching(self.store, text, limit=0)
            self._requery(text, self.sort)

        about = (
            f"Words match the prompt, reply or reference, and - negates. Fields: {', '.join(filters.FIELDS)}, "
            f"or any parameter or column. is: takes {', '.join(filters.STATES)}."
        )
        self.desk.open(
            Form(
                "Filter",
                [Field("Filter", self.filter and f"{self.filter} ", "verdict:fail family:dates -tag:seen")],
                submit,
                about,
            )
        )

    def _requery(self, text: str, sort: str) -> None:
        self.filter, self.sort, self._touched, self.marked = text.strip(), sort, set(), set()
        self.loaded = False
        self.desk.app.reload()

    @action("enter", "related")
    def related(self) -> None:
        """Go to its modes, node, family, seed or hypotheses"""
        self.desk.open(Picker("Related", links.of_case(self.desk, self.current or 0, self.selected)))

    @action("n", "next")
    def next_unreviewed(self) -> None:
        """Go to the next unreviewed case"""
        reviewed, count = labels.reviewed(self.store), len(self.rows)
        places = ((self.cursor + step) % count for step in range(1, count + 1))
        if (place := next((at for at in places if self.rows[at] not in reviewed), None)) is None:
            self.desk.say("Every case here has been reviewed.")
        else:
            self.cursor = place

    @action("space", "mark")
    def mark(self) -> None:
        """Mark it; the next action takes all the marked cases"""
        self.toggle_mark()

    @action("*")
    def mark_all(self) -> None:
        """Mark every case in the list"""
        self.marked = set(self.rows)
        self.desk.say(f"Marked {len(self.marked):,}. Esc clears the marks.")

    @action("t", "tag")
    def tag(self) -> None:
        """Tag it; -name takes a tag off"""

        def submit(name: str) -> None:
            if name.strip("-"):
                self._decide(partial(triage.tag, name=name), advance=False)

        self.desk.open(Form("Tag", [Field("Tag", "", "seen")], submit))

    @action("o")
    def order(self) -> None:
        """Change the order"""
        self.desk.open(Picker("Sort by", {sort: partial(self._requery, self.filter, sort) for sort in filters.SORTS}))

    @action("m", "more like this")
    def more_like_this(self) -> None:
        """List the cases most like this one"""
        result = self.selected

        def nearest(store: Store) -> list[int]:
            from workbench.session.similar import most_like

            return most_like(store, result)

        self.desk.background(
            "Comparing…", nearest, lambda seqs: self.desk.go(CasesView(self.desk, "", "like this", seqs))
        )

    @action("v")
    def neighbours(self) -> None:
        """List its more general and more specific neighbours"""
        from workbench.tui.panes.neighbours import NeighboursView

        self.desk.go(NeighboursView(self.desk, self.selected))

    @action("E")
    def experiment(self) -> None:
        """Start an experiment on its mode, or on a rule of your own"""
        from workbench.findings.scope import Scope
        from workbench.tui import experimenting

        holding = modes.holding(self.store, self.current or 0)
        mode = next((m.id for m in modes.every(self.store) if m.id in holding and m.status == "confirmed"), None)
        experimenting.choose(self.desk, Scope(family=self.selected.case.family, mode=mode), self.evidence())

    @action("i")
    def show_signs(self) -> None:
        """Show or measure the signs of all the session's failures"""
        self.desk.go(SignsView(self.desk, None))

    @action("a", "probe around")
    def probe_around(self) -> None:
        """Probe around this case"""
        from workbench.runs.probe import Probe
        from workbench.tui import starting

        case, status = self.selected.case, self.desk.status
        run = status.run if status and status.state == "running" else None
        if case.source == "edited":
            raise WorkbenchError("An edited case has no neighbours.", "Enter leads to the case that it was made from.")
        if run and Probe.look_around(self.store, run, case):
            self.desk.say("The running probe will look around it.")
        else:
            plan = partial(Probe.plan_sources, sources=[case.source], around=case.id)
            starting.spend(self.desk, "Probe around this case", 120, plan, lambda: self.desk.switch(self.desk.panes[1]))

    @action("e", "edit and ask")
    def edit_and_ask(self) -> None:
        """Edit the prompt, and ask it now"""

        from workbench.runs.ask import Ask, edited
        from workbench.runs.costs import cost_of

        case = self.selected.case

        def ask(prompt: str, reference: str) -> Then:
            new = edited(case, prompt, reference)
            show = partial(self.desk.go, CasesView(self.desk, filters.term("id", new.id), "asked"))
            return partial(self.desk.start, partial(Ask.plan, case=new), show)

        def finish(prompt: str) -> Then | None:
            about = f"Change the reference if your edit changed the answer. Cost: {cost_of(self.store, 1)}."
            form = Form(
                "Ask it",
                [Field("Reference", "" if case.reference is None else as_text(case.reference))],
                partial(ask, prompt),
                about,
            )
            return partial(self.desk.open, form) if prompt.strip() not in ("", case.prompt) else None

        keys = "Esc goes on to ask it · Ctrl+C cancels"
        self.desk.open(Editor("Edit the prompt", case.prompt, finish=finish, keys=keys))

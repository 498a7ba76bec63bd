"""The Notebook pane: hypotheses with their evidence, findings and notes, and the timeline."""

from __future__ import annotations

import os
import shlex
import subprocess
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import get_args

from rich.text import Text
from textual.app import SuspendNotSupported

from workbench.core.errors import WorkbenchError
from workbench.core.investigation import Event, Evidence, Hypothesis, HypothesisOutcome
from workbench.core.text import one_line
from workbench.session import triage
from workbench.store import notebook
from workbench.store.file import Store
from workbench.tui import draw, links
from workbench.tui.desk import Desk
from workbench.tui.dialogs import Editor, Field, Form, Picker
from workbench.tui.keys import action
from workbench.tui.view import View


def add_to_notebook(desk: Desk, evidence: Sequence[Evidence]) -> None:
    def submit(claim: str, expectation: str) -> None:
        if not claim:
            raise WorkbenchError("A hypothesis needs a claim.")
        desk.panes[4].wanted = notebook.add(
            desk.store, Hypothesis(claim, expectation=expectation, evidence=tuple(evidence))
        )
        desk.say(f"Hypothesis {desk.panes[4].wanted} is in the notebook (5).")
        desk.app.reload()

    def attach(hypothesis: Hypothesis) -> None:
        desk.did(triage.attach(desk.store, hypothesis.id, evidence))

    fields = [Field("Claim", "", "why you think it fails"), Field("Expectation", "", "what you will see if that is so")]
    new = partial(
        desk.open,
        Form("New hypothesis", fields, submit, "\n".join(f"Evidence: {one_line(e.summary, 80)}" for e in evidence[:4])),
    )
    earlier = {f"{each.id}. {each.claim}": partial(attach, each) for each in reversed(notebook.hypotheses(desk.store))}
    if evidence and earlier:
        desk.open(Picker("Attach to", {"A new hypothesis": new, **earlier}))
    else:
        new()


def _markdown(notes: str, desk: Desk, width: int) -> list[Text]:
    from rich.markdown import Markdown

    console = desk.app.console
    rendered = console.render_lines(
        Markdown(draw.passage(notes).plain, hyperlinks=False),
        console.options.update(width=width, height=None),
        pad=False,
    )
    return [
        Text.assemble(*((segment.text, segment.style.without_color if segment.style else "") for segment in line))
        for line in rendered
    ]


class NotebookPane(View[Hypothesis]):
    scope = "notebook"
    title = "Notebook"
    purpose = (
        "Hypotheses are kept here with their evidence, dead ends included. Press h to write one, here or on any "
        "case or mode. T shows the timeline of runs and decisions."
    )
    list_share = 0.3

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._sought = ""

    def load(self, store: Store) -> list[Hypothesis]:
        return notebook.search(store, self._sought)

    def key(self, row: Hypothesis) -> int:
        return row.id

    def header(self, width: int) -> Text:
        return draw.columns(
            width, ("outcome", 14), ("id", -3), (f"claim ({self._sought})" if self._sought else "claim", 0)
        )

    def row(self, row: Hypothesis, width: int) -> Text:
        return draw.columns(width, (draw.badge(row.outcome), 14), (str(row.id), -3), (row.claim, 0))

    def detail(self, row: Hypothesis, width: int) -> list[Text]:
        lines = [draw.heading(row.claim), draw.field("Expectation", row.expectation or "none written")]
        lines.append(
            draw.field("Experiment", (row.experiment or {}).get("about") or ("none yet; t chooses one", "muted"))
        )
        lines += [draw.muted("Its test has not finished.")] if row.experiment and not row.findings else []
        for finding in reversed(row.findings):
            lines += [
                draw.line(draw.badge(finding.outcome), "  ", finding.summary),
                *draw.table(finding.table, width),
                draw.BLANK,
            ]
        lines += [draw.field(f"Evidence, {each.kind} {each.ref[:8]}", each.summary) for each in row.evidence]
        notes = _markdown(row.notes, self.desk, width) if row.notes else [draw.muted("No notes yet: e writes some.")]
        return [*lines, draw.BLANK, *notes]

    @property
    def selected(self) -> Hypothesis:
        if not self.current:
            raise WorkbenchError("There is no hypothesis yet.", "h writes one.")
        return self.current

    @action("enter", "evidence")
    def related(self) -> None:
        """Go to a piece of its evidence"""
        self.desk.open(Picker("Evidence", links.of_hypothesis(self.desk, self.selected)))

    @action("e", "notes")
    def edit_notes(self) -> None:
        """Write notes, in Markdown"""
        wanted = self.selected.id
        row = next(each for each in notebook.hypotheses(self.store) if each.id == wanted)
        save = partial(notebook.edit, self.store, row.id, "notes")
        self.desk.open(Editor(f"Notes: {row.claim}", row.notes, save, lambda _: self.desk.app.reload))

    @action("v")
    def edit_outside(self) -> None:
        """Write notes in $EDITOR"""
        row = self.selected
        notebook.edit(self.store, row.id, "notes", row.notes)  # a read-only session refuses now, not after the writing
        editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "notes.md"
            path.write_text(row.notes, "utf-8")
            try:
                with self.desk.app.suspend():
                    subprocess.run([*shlex.split(editor), path], check=False)
            except (OSError, ValueError, SuspendNotSupported) as error:
                raise WorkbenchError(
                    f"Cannot run {editor}: {error}.", "Set $EDITOR, or press e to write here."
                ) from None
            finally:
                notebook.edit(self.store, row.id, "notes", path.read_text("utf-8", "replace"))
        self.desk.app.reload()

    @action("t", "test")
    def test(self) -> None:
        """Choose its experiment, or run that again"""
        from workbench.runs.experiment.design import Experiment
        from workbench.tui import experimenting

        row = self.selected
        if row.experiment:
            experimenting.propose(self.desk, Experiment.of(row), row)
        else:
            experimenting.choose(self.desk, experimenting.scope_of(self.store, row), (), row)

    @action("I")
    def internals(self) -> None:
        """Run one of the five experiments on a local model's internal states"""
        from workbench.tui import experimenting

        experimenting.on_statements(self.desk)

    @action("r")
    def reword(self) -> None:
        """Reword the claim; the expectation is fixed once its test has started"""
        row = self.selected

        def submit(claim: str, expectation: str = row.expectation) -> None:
            notebook.edit(self.store, row.id, "claim", claim or row.claim)
            notebook.edit(self.store, row.id, "expectation", expectation)
            self.desk.app.reload()

        fields = [Field("Claim", row.claim), Field("Expectation", row.expectation)]
        self.desk.open(Form(f"Hypothesis {row.id}", fields[: 1 if row.experiment else 2], submit))

    @action("o", "outcome")
    def outcome(self) -> None:
        """Set its outcome"""
        row = self.selected

        def choose(outcome: str) -> None:
            self.desk.did(triage.conclude(self.store, row.id, row.outcome, outcome))

        self.desk.open(Picker("Outcome", {each: partial(choose, each) for each in get_args(HypothesisOutcome)}))

    @action("/", "search")
    def search(self) -> None:
        """Search the claims, findings and notes"""

        def submit(text: str) -> None:
            self._sought = text
            self.desk.app.reload()

        self.desk.open(Form("Search the notebook", [Field("Words", self._sought)], submit))

    @action("T", "timeline")
    def timeline(self) -> None:
        """Show the timeline"""
        self.desk.go(TimelineView(self.desk))


class TimelineView(View[Event]):
    scope = "timeline"
    title = "timeline"
    purpose = "Every run and decision in this session, newest first. Times are in UTC."
    list_share = 0.75

    def load(self, store: Store) -> list[Event]:
        return notebook.timeline(store, 5_000)

    def row(self, row: Event, width: int) -> Text:
        return draw.columns(
            width, ((row.at[5:16].replace("T", " "), "muted"), 11), ((row.kind, "accent"), 10), (row.text, 0)
        )

    def detail(self, row: Event, width: int) -> list[Text]:
        return [draw.muted(row.at), draw.passage(row.text)]

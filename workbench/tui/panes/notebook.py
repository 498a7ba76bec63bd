"""The Notebook pane: hypotheses with their evidence, findings and notes, and the timeline."""

from __future__ import annotations

import os
import shlex
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import get_args

from rich.console import Console
from rich.text import Text
from textual.app import SuspendNotSupported

from workbench.core.errors import WorkbenchError
from workbench.core.investigation import Event, Hypothesis, HypothesisOutcome
from workbench.session import editing, reading, triage
from workbench.session.handle import Session
from workbench.tui import draw
from workbench.tui.forms import links
from workbench.tui.keys import action, bind, row_action
from workbench.tui.messages import (
    Did,
    Editor,
    Field,
    Form,
    Message,
    Picker,
    Show,
    Suspend,
    Work,
)
from workbench.tui.view import View


def _markdown(notes: str, width: int) -> list[Text]:
    from rich.markdown import Markdown

    rendered = Console(width=width).render_lines(Markdown(draw.passage(notes).plain, hyperlinks=False), pad=False)
    return [
        Text.assemble(*((text, style.without_color if style else "") for text, style, _ in line)) for line in rendered
    ]


def _in_editor(row: Hypothesis, session: Session) -> Message:
    """Has the user's own editor open the notes."""
    save = partial(editing.edit_hypothesis, session, row.id, "notes")
    save(row.notes)  # a read-only session refuses now, not after the writing
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"

    def edit(suspend: Callable[[], AbstractContextManager[None]]) -> None:
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder) / "notes.md").write_text(row.notes, "utf-8")
            try:
                with suspend():
                    subprocess.run([*shlex.split(editor), path], check=False)
            except (OSError, ValueError, SuspendNotSupported) as error:
                remedy = "Set $EDITOR, or press e to write here."
                raise WorkbenchError(f"Cannot run {editor}: {error}.", remedy) from None
            finally:
                save(path.read_text("utf-8", "replace"))

    return Suspend(edit)


def _test(row: Hypothesis, session: Session) -> Message:
    from workbench.tui.forms.experiments import choose, propose

    return propose(row) if row.experiment else choose((), *reading.where_to_test(session, row), row)


def _on_statements(session: Session) -> Message:
    from workbench.tui.forms import experiments

    return experiments.on_statements(session)


class NotebookPane(View[Hypothesis]):
    scope = "notebook"
    title = "Notebook"
    purpose = (
        "Hypotheses are kept here with their evidence, dead ends included. Press h to write one, here or on any "
        "case or mode. T shows the timeline of runs and decisions."
    )
    is_tab = True
    keyed_by = "id"
    list_share = 0.3
    no_row = "There is no hypothesis yet. h writes one."
    _sought = ""

    def load(self, session: Session) -> list[Hypothesis]:
        return reading.hypotheses(session, self._sought)

    @property
    def columns(self) -> Sequence[tuple[str, int]]:
        return ("outcome", 14), ("id", -3), (f"claim ({self._sought})" if self._sought else "claim", 0)

    def cells(self, row: Hypothesis) -> Sequence[draw.Part]:
        return draw.badge(row.outcome), str(row.id), row.claim

    def detail(self, row: Hypothesis, width: int) -> list[Text]:
        test = draw.field("Experiment", (row.experiment or {}).get("about") or ("none yet; t chooses one", "muted"))
        lines = [draw.heading(row.claim), draw.field("Expectation", row.expectation or "none written"), test]
        lines += [draw.muted("Its test has not finished.")] if row.experiment and not row.findings else []
        for finding in reversed(row.findings):
            found = draw.line(draw.badge(finding.outcome), "  ", finding.summary)
            lines += [found, *draw.table(finding.table, width), draw.BLANK]
        lines += [draw.field(f"Evidence, {each.kind} {each.ref[:8]}", each.summary) for each in row.evidence]
        notes = _markdown(row.notes, width) if row.notes else [draw.muted("No notes yet: e writes some.")]
        return [*lines, draw.BLANK, *notes]

    @row_action("enter", "evidence")
    def related(self, row: Hypothesis) -> Message:
        """Go to a piece of its evidence"""
        return Work(partial(links.of_hypothesis, row))

    @row_action("e", "notes")
    def edit_notes(self, row: Hypothesis) -> Message:
        """Write notes, in Markdown"""

        def editor(session: Session) -> Message:
            now = next(each for each in reading.hypotheses(session) if each.id == row.id)
            return Editor(f"Notes: {now.claim}", now.notes, partial(editing.edit_hypothesis, session, row.id, "notes"))

        return Work(editor)

    @row_action("v")
    def edit_outside(self, row: Hypothesis) -> Message:
        """Write notes in $EDITOR"""
        return Work(partial(_in_editor, row))

    @row_action("t", "test")
    def test(self, row: Hypothesis) -> Message:
        """Choose its experiment, or run that again"""
        return Work(partial(_test, row))

    internals = bind("I", "Run one of the five experiments on a local model's internal states", Work(_on_statements))

    @row_action("r")
    def reword(self, row: Hypothesis) -> Message:
        """Reword the claim; the expectation is fixed once its test has started"""

        def save(session: Session, claim: str, expectation: str = row.expectation) -> None:
            editing.edit_hypothesis(session, row.id, "claim", claim or row.claim)
            editing.edit_hypothesis(session, row.id, "expectation", expectation)

        fields = [Field("Claim", row.claim), *([] if row.experiment else [Field("Expectation", row.expectation)])]
        return Form(f"Hypothesis {row.id}", fields, lambda *typed: Work(lambda session: save(session, *typed)))

    @row_action("o", "outcome")
    def outcome(self, row: Hypothesis) -> Message:
        """Set its outcome"""

        def conclude(outcome: str) -> Message:
            return Work(lambda session: triage.conclude(session.store, row.id, row.outcome, outcome), Did)

        return Picker("Outcome", {each: conclude(each) for each in get_args(HypothesisOutcome)})

    @action("/", "search")
    def search(self) -> Message:
        """Search the claims, findings and notes"""

        def submit(text: str) -> None:
            self._sought, self.stale = text, True

        return Form("Search the notebook", [Field("Words", self._sought)], submit)

    timeline = bind("T", "Show the timeline", Show("timeline"), "timeline")


class TimelineView(View[Event]):
    scope = title = "timeline"
    purpose = "Every run and decision in this session, newest first. Times are in UTC."
    list_share = 0.75
    columns = (("", 11), ("", 10), ("", 0))

    def load(self, session: Session) -> list[Event]:
        return reading.timeline(session, 5_000)

    def cells(self, row: Event) -> Sequence[draw.Part]:
        return (row.at[5:16].replace("T", " "), "muted"), (row.kind, "accent"), row.text

    def detail(self, row: Event, width: int) -> list[Text]:
        return [draw.muted(row.at), draw.passage(row.text)]

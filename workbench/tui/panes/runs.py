"""The session's runs: what each spent, what it found, and why it stopped."""

from __future__ import annotations

from rich.text import Text

from workbench.core.errors import WorkbenchError
from workbench.core.investigation import Run
from workbench.core.text import counted
from workbench.runs import control
from workbench.session.status import Status
from workbench.store import locks, runs, totals
from workbench.store.file import Store
from workbench.tui import draw
from workbench.tui.keys import action
from workbench.tui.view import View

_STYLES = {"failed": "fail", "interrupted": "fail", "paused": "unverified", "running": "pass"}


def outcome(run: Run) -> list[Text]:
    """What a run found, or why it stopped and what to do about it."""
    if run.state in ("paused", "failed") and run.cause:
        said = draw.line((f"The {run.kind} {run.state}: {run.cause}", _STYLES[run.state]))
        return [
            said,
            *([draw.line(run.remedy)] if run.remedy else []),
            draw.muted("Here, S changes the settings and p resumes."),
        ]
    return [draw.field(f"The {run.kind}", run.summary)] if run.summary else []


def news(status: Status | None, *kinds: str) -> list[Text]:
    """What an empty pane says of the run that should have filled it."""
    if not status or not (run := status.run) or (run.kind not in kinds and not run.cause):
        return []
    if status.state == "running":
        return [draw.BLANK, draw.line((f"The {run.kind} is under way. {run.waiting}", "accent"))]
    return [draw.BLANK, *outcome(run)]


def spending(status: Status) -> list[Text]:
    """Each role's calls and cost, apart."""
    lines = [draw.field(f"Calls to the {role}", str(usage)) for role, usage in status.usage.items() if usage.calls]
    return lines + ([draw.line(totals.describe_proposals(status.proposals))] if status.proposals else [])


class RunsView(View[Run]):
    scope = "runs"
    title = "runs"
    purpose = "Every run in this session is listed here, newest first. Press b to take a baseline, or P to probe."

    def load(self, store: Store) -> list[Run]:
        return runs.every(store)[::-1]

    def key(self, row: Run) -> int:
        return row.id

    def _state(self, run: Run) -> str:
        live = self.desk.status and self.desk.status.state == "running"
        return "interrupted" if run.state == "running" and not live else run.state

    def header(self, width: int) -> Text:
        return draw.columns(width, ("id", -3), ("run", 10), ("state", 11), ("calls", -13), (" ", 0))

    def row(self, row: Run, width: int) -> Text:
        state, calls = self._state(row), f"{row.used:,}/{row.budget:,}" if row.budget else ""
        cells = (str(row.id), -3), (row.kind, 10), ((state, _STYLES.get(state, "")), 11), (calls, -13)
        return draw.columns(width, *cells, (row.summary or row.cause or row.waiting or row.phase, 0))

    def detail(self, row: Run, width: int) -> list[Text]:
        lines = [draw.line((f"Run {row.id}: {row.kind}", "heading"), (f"  started {row.started}", "muted"))]
        lines += [draw.field("Waiting", row.waiting)] if row.waiting else []
        lines += outcome(row)
        if self.desk.status and (spent := spending(self.desk.status)):
            lines += [draw.BLANK, draw.heading("In the whole session"), *spent]
        return lines

    @action("x", "cancel unfinished")
    def cancel(self) -> None:
        """Give up on the unfinished runs; what they bought is kept"""
        if locks.has_worker(self.store.path):
            raise WorkbenchError("The worker is running.", "Pause it first, with p.")
        self.desk.say(f"Cancelled {counted(control.cancel(self.store), 'run')}.")
        self.desk.app.reload()

"""The start screen: recent sessions, with their state."""

from __future__ import annotations

from pathlib import Path

from rich.text import Text

from workbench.session.status import Status, recent
from workbench.tui import draw
from workbench.tui.keys import action
from workbench.tui.view import View

Row = tuple[Path, Status]


class RecentView(View[Row]):
    scope = "recent"
    title = "Sessions"
    purpose = "A session is one investigation of one model. Press n to start one, or run `workbench demo`."
    list_share = 0.6
    fills = ("new",)

    def load(self, store: object) -> list[Row]:
        return recent()

    def key(self, row: Row) -> Path:
        return row[0]

    def header(self, width: int) -> Text:
        return draw.columns(width, ("state", 13), ("session", 0), ("target", 0), ("cases", -7), ("failed", -7))

    def row(self, row: Row, width: int) -> Text:
        path, status = row
        counts = (f"{status.totals.overall.total:,}", -7), (f"{status.totals.overall.failed:,}", -7)
        return draw.columns(width, (draw.badge(status.state), 13), (path.name, 0), (status.target, 0), *counts)

    def detail(self, row: Row, width: int) -> list[Text]:
        path, status = row
        lines = [draw.heading(path.name), draw.field("Folder", str(path.parent)), draw.field("Target", status.target)]
        if status.totals.baseline:
            lines.append(draw.field("Baseline", str(status.totals.of_baseline)))
        if run := status.run:
            lines.append(
                draw.field(f"Last run, {run.started[:10]}", f"{run.kind}. {run.summary or run.cause or run.phase}")
            )
        return lines

    @action("enter", "open")
    def open(self) -> None:
        """Open this session"""
        if self.current:
            self.desk.app.exit(self.current[0])

    @action("n", "new session")
    def new(self) -> None:
        """Start a new session"""
        from workbench.tui import starting

        starting.new_session(self.desk)

"""Which views the app opens with."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from workbench.session import config
from workbench.store import notebook
from workbench.tui import keys
from workbench.tui.desk import Desk
from workbench.tui.everywhere import Everywhere, Moving
from workbench.tui.panes import diff
from workbench.tui.panes.baseline import BaselinePane
from workbench.tui.panes.cases import CasesView
from workbench.tui.panes.diff import DiffPane
from workbench.tui.panes.families import FamiliesView
from workbench.tui.panes.map import MapView
from workbench.tui.panes.modes import ModesPane
from workbench.tui.panes.neighbours import NeighboursView
from workbench.tui.panes.notebook import NotebookPane
from workbench.tui.panes.recent import RecentView
from workbench.tui.panes.runs import RunsView
from workbench.tui.panes.search import SearchPane
from workbench.tui.panes.signs import SignsView

OWNERS: tuple[type[Any], ...] = (
    Moving,
    Everywhere,
    BaselinePane,
    SearchPane,
    CasesView,
    ModesPane,
    MapView,
    NeighboursView,
    NotebookPane,
    SignsView,
    DiffPane,
    RunsView,
    FamiliesView,
    RecentView,
)


def for_session(desk: Desk) -> None:
    failures = CasesView(desk, "verdict:fail", "Failures")
    desk.panes = [BaselinePane(desk), SearchPane(desk), failures, ModesPane(desk), NotebookPane(desk)]
    left_off = desk.restore_place()
    desk.switch(desk.panes[left_off or 0])
    if left_off is not None and (last := notebook.timeline(desk.store, 1)):
        desk.say(f"Back where you left off. Last: {last[0].text}")


def for_diff(desk: Desk, other: Path, runs: tuple[int, int] | None = None) -> None:
    for_session(desk)
    desk.say("")
    desk.switch(diff.show(desk, other, runs))


def for_demo(desk: Desk) -> None:
    for_session(desk)
    desk.switch(desk.panes[0])
    desk.following = True
    desk.say("The demo takes a baseline, then probes. The panes follow it until you press a key.")


def for_start(desk: Desk) -> None:
    desk.switch(RecentView(desk))


def follow(desk: Desk) -> None:
    """Shows the pane in which the work is happening."""
    if desk.following and desk.status and (run := desk.status.run):
        pane = desk.panes[
            3 if run.kind == "probe" and run.state == "done" else 1 if run.kind == "probe" and run.used else 0
        ]
        if pane is not desk.view:
            desk.switch(pane)


def config_warnings(loaded: config.Config) -> tuple[str, ...]:
    known = {each.id for owner in OWNERS for each in keys.actions_of(owner)}
    return (
        *loaded.warnings,
        *(f"{config.path()}: keys.{name} is not an action." for name in loaded.keys if name not in known),
    )

"""The app's state, apart from its widgets: the session, the panes, the trail of views, and what can be undone."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from workbench.core import agreements, home
from workbench.core.errors import WorkbenchError
from workbench.core.records import digest
from workbench.runs import control
from workbench.session import trust
from workbench.session.config import Config
from workbench.session.status import Status
from workbench.session.triage import Decision
from workbench.store import locks, notebook, runs
from workbench.store.file import Store
from workbench.tui.dialogs import Dialog, Question
from workbench.tui.view import View

if TYPE_CHECKING:
    from workbench.tui.app import WorkbenchApp

T = TypeVar("T")


class Desk:
    def __init__(self, app: WorkbenchApp, store: Store | None, config: Config) -> None:
        self.app, self._store, self.config = app, store, config
        self.panes: list[View[Any]] = []
        self.trail: list[View[Any]] = []  # the current view is last; Esc goes back along it
        self.status: Status | None = None
        self.decisions: list[Decision] = []
        self.drafts: dict[str, list[str]] = {}  # what was typed in a form, for when the user comes back to it
        self.message = ""
        self.is_error = False
        self.zoomed = False
        self.following = False  # the demo turns the panes itself, until a key is pressed
        self._saved: object = None
        self._opened, self._told = notebook.now(), set[tuple[int, str, int]]()

    @property
    def store(self) -> Store:
        if not self._store:
            raise WorkbenchError("No session is open.", "Choose one with Enter, or start one with n.")
        return self._store

    def use(self, store: Store) -> None:
        self._store = store

    @property
    def has_session(self) -> bool:
        return self._store is not None

    @property
    def view(self) -> View[Any]:
        return self.trail[-1]

    def switch(self, view: View[Any]) -> None:
        self.trail = []
        self.go(view)

    def go(self, view: View[Any]) -> None:
        self.trail.append(view)
        self.zoomed = False
        self.app.reload()

    def back(self) -> None:
        if len(self.trail) > 1:
            self.trail.pop()
            self.app.reload()

    def say(self, message: str, is_error: bool = False) -> None:
        self.message, self.is_error = message, is_error

    def take(self, status: Status) -> None:
        """Says how a run ended, once, unless it had ended before the session was opened."""
        first, run, self.status = not self.status, status.run, status
        if not run or status.state == "running" or (ending := (run.id, run.state, run.used)) in self._told:
            return
        self._told.add(ending)
        if run.state == "failed":
            self.say(f"The {run.kind} failed; R shows why. {run.cause}", is_error=True)
        elif run.state == "paused" and not first:
            self.say("Paused. p resumes, and R shows the runs.")
        elif run.state == "done" and run.kind != "ask" and not first and run.finished >= self._opened:
            self.say(f"Done. {run.summary}")

    def open(self, dialog: Dialog) -> None:
        self.app.open_dialog(dialog)

    def did(self, decision: Decision) -> None:
        self.decisions.append(decision)
        self.say(f"{decision.summary}. u undoes it.")
        self.app.reload()

    def start(self, plan: Callable[[Store], object], then: Callable[[], None] = lambda: None) -> None:
        """Plans a run off the event loop, and sees that a worker takes it."""
        if demands := agreements.missing(trust.of_session(self.store)):

            def agree() -> None:
                agreements.agree(demands)
                self.start(plan, then)

            self.open(Question("Trust this session?", "Running it would:\n  " + "\n  ".join(demands), agree))
            return

        def launch(store: Store) -> bool:
            busy = locks.has_worker(store.path)
            plan(store)
            control.detach(store)
            return busy and any(run.kind != "ask" for run in runs.queued(store))

        def started(waits: bool) -> None:
            self._told = {ending for ending in self._told if ending[1] == "done"}
            self.say("It will start once the run before it has ended. R lists the runs." if waits else "")
            then()

        self.background("Starting…", launch, started)

    def background(self, doing: str, work: Callable[[Store], T], then: Callable[[T], None]) -> None:
        """`work` gets a connection of its own, in a thread."""
        store = self.store

        def with_twin() -> T:
            twin = store.twin()
            try:
                return work(twin)
            finally:
                if twin is not store:
                    twin.close()

        self.app.in_thread(doing, with_twin, then)

    def _place_name(self, path: Path) -> str:
        return f"places/{digest(str(path.resolve()))}"

    def save_place(self) -> None:
        if self._store:
            pane = self.panes.index(self.trail[0]) if self.trail[0] in self.panes else 0
            place = {"pane": pane, "views": [view.place() for view in self.panes]}
            if place != self._saved:
                home.write(self._place_name(self._store.path), place)
                self._saved = place

    def restore_place(self) -> int | None:
        """The pane that the user left off in, if the session was open here before."""
        place = home.read(self._place_name(self.store.path), {})
        for view, kept in zip(self.panes, place.get("views", []), strict=False):
            view.restore(kept)
        return min(len(self.panes) - 1, int(place["pane"])) if "pane" in place else None

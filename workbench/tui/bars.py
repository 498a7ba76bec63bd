"""The three lines that frame every view: the tabs, the status line and the keys."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Sequence

from rich.text import Text

from workbench.core.investigation import Run
from workbench.core.text import one_line
from workbench.session.status import Status
from workbench.store.totals import Usage
from workbench.tui import draw, keys
from workbench.tui.desk import Desk
from workbench.tui.keys import Action

_ALWAYS = ("app.palette", "app.help", "app.quit")
_WINDOW = 20.0  # seconds over which the rate is measured


class Speedometer:
    def __init__(self) -> None:
        self._marks: deque[tuple[float, int, int]] = deque()

    def read(self, run: Run) -> float | None:
        """Calls a second, lately."""
        now = time.monotonic()
        while self._marks and (self._marks[0][1] != run.id or now - self._marks[0][0] > _WINDOW):
            self._marks.popleft()
        self._marks.append((now, run.id, run.used))
        then, _, used = self._marks[0]
        return (run.used - used) / (now - then) if run.used > used and now - then > 0.5 else None


def tabs(desk: Desk, width: int) -> Text:
    names = [
        (f" {n} {pane.title} ", "cursor" if pane is desk.trail[0] else "muted") for n, pane in enumerate(desk.panes, 1)
    ]
    text = draw.line(*names) if desk.has_session else draw.heading(" workbench ")
    trail = "".join(f" › {view.title}" for view in desk.trail if view not in desk.panes)
    if len(desk.trail) > 1 and text.cell_len + len(trail) > width - 10:
        text = draw.line(*(name for name in names if name[1] == "cursor"))
    view = desk.view
    place = f"{view.cursor + 1:,}/{len(view.rows):,} " if view.rows else ""
    name = f"{desk.store.path.name}{' (read-only)' * desk.store.read_only}  " if desk.has_session else ""
    right = name + place if text.cell_len + len(trail + name + place) < width else place
    return draw.columns(width, (draw.line(text, (trail, "accent")), 0), ((right, "muted"), -max(1, len(right))))


def _duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes // 60}h{minutes % 60:02d}m" if minutes >= 60 else f"{minutes}m{rest:02d}s"


def status_line(status: Status | None, speed: float | None, width: int) -> Text:
    if not status:
        return Text(" " * width, "bar")
    run, parts = status.run, []
    if run and status.state != "idle":
        parts.append(f"{run.kind} {run.used:,}/{run.budget:,}" if run.budget else run.kind)
        if status.state == "running":
            parts.append(run.waiting or run.phase)
            parts += (
                [f"{speed:.1f}/s", f"{_duration((run.budget - run.used) / speed)} left"]
                if speed and not run.waiting
                else []
            )
        else:
            parts.append("the worker died" if status.state == "interrupted" else run.cause)
    elif run and run.state == "failed":
        parts.append(f"{run.kind} failed: {run.cause}")
    else:
        overall = status.totals.overall
        parts.append(f"{overall.passed:,} passed, {overall.failed:,} failed, {overall.unverified:,} unverified")
        parts.append(status.target)
    costs = [usage.cost for usage in status.usage.values() if usage.cost is not None]
    spent = (
        Usage(cost=sum(costs) if costs else None).spent if any(usage.calls for usage in status.usage.values()) else ""
    )
    left = draw.line(
        " ",
        (f"{draw.GLYPHS[status.state][0]} {status.state}", "bold"),
        "  ",
        one_line(" · ".join(filter(None, parts)), 300),
    )
    text = draw.columns(width, (left, 0), (draw.line(f"{spent} "), -(len(spent) + 1)))
    text.style = "bar"
    return text


def _hint(action: Action, desk: Desk) -> str:
    """An action's word, if it is of use just now."""
    state = desk.status.state if desk.status else "idle"
    failed = desk.status and desk.status.run and desk.status.run.state == "failed"
    by_state = {
        "app.pause": "pause" if state == "running" else "resume" * bool(state != "idle" or failed),
        "move.back": "back" * (len(desk.trail) > 1 or desk.zoomed),
        "app.undo": "undo" * bool(desk.decisions),
    }
    if desk.view.rows or action.id in (*_ALWAYS, *by_state):
        return by_state.get(action.id, action.hint)
    return (action.hint or action.method) * (action.method in desk.view.fills)


def key_line(desk: Desk, actions: Sequence[Action], width: int) -> Text:
    if desk.message:
        message = f" {'✗ ' * desk.is_error}{one_line(desk.message, 400)}"
        return draw.columns(width, ((message, "fail" if desk.is_error else "accent"), 0))
    hints = {
        action.id: draw.line(" ", (keys.shown(bound[0]), "accent"), (f" {word} ", "muted"))
        for action in actions
        if (word := _hint(action, desk)) and (bound := action.bound(desk.config.keys))
    }
    spare = [name for name in hints if not name.startswith(("app.", "move."))]
    for name in ("app.palette", *spare[:2:-1], "app.quit", *spare[2::-1]):
        if sum(hint.cell_len for hint in hints.values()) > width:
            hints.pop(name, None)
    return draw.line(*hints.values())

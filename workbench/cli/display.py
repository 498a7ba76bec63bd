"""Shows a command's events on standard error. Progress appears only once the command has been silent for a while."""

from __future__ import annotations

import contextlib
import sys
import threading
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

from workbench.cli import output
from workbench.core import events
from workbench.core.events import Caution, EarlyResult, Event, Note, Progress
from workbench.core.text import one_line, visible

if TYPE_CHECKING:
    import rich.progress

_PATIENCE, _TICK, _LINE_EVERY = 2.0, 0.25, 10.0  # seconds; the last is for a log, where nothing can be redrawn


class _Display:
    """Hears events in any thread, and draws them whenever `tick` is called."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._tasks: dict[int, tuple[Progress, float]] = {}  # each with when it began, the outermost first
        self._early: list[str] = []
        self._bars: rich.progress.Progress | None = None
        self._rows: dict[int, rich.progress.TaskID] = {}
        self._due = time.monotonic() + _PATIENCE

    def hear(self, event: Event) -> None:
        with self._lock, contextlib.suppress(OSError):  # a terminal that has gone must not stop a run
            match event:
                case Note(text) | Caution(text):
                    self.clear()
                    (output.warn if isinstance(event, Caution) else output.note)(text)
                case EarlyResult(text):
                    self._early.append(text)
                case Progress(task, is_over=False):
                    self._tasks[task] = event, self._tasks[task][1] if task in self._tasks else time.monotonic()
                case Progress(task):
                    self._end(task)

    def _end(self, task: int) -> None:
        self._tasks.pop(task, None)
        if self._bars and task in self._rows:
            self._bars.remove_task(self._rows.pop(task))
        if not self._tasks:
            self._early.clear()
            self.clear()

    def clear(self) -> None:
        """Takes the bars off the screen, to make room for other output."""
        if self._bars:
            self._bars.stop()
        self._bars, self._rows, self._due = None, {}, time.monotonic() + _PATIENCE

    def tick(self) -> None:
        with self._lock, contextlib.suppress(OSError, ValueError):
            if not self._tasks or time.monotonic() < self._due:
                return
            if sys.stderr.isatty():
                self._draw_bars()
            else:
                output.note(*self._early, _as_line(*[*self._tasks.values()][-1]))
                self._due = time.monotonic() + _LINE_EVERY
            self._early.clear()

    def _draw_bars(self) -> None:
        bars = self._bars = self._bars or _started_bars()
        for text in self._early:
            bars.console.print(visible(text), markup=False, highlight=False, emoji=False)
        for task, (now, _) in self._tasks.items():
            if task not in self._rows:
                self._rows[task] = bars.add_task("", total=None, figures="")
            shown = one_line(now.what, 50)
            bars.update(
                self._rows[task], description=shown, completed=now.done, total=now.total or None, figures=_figures(now)
            )
        bars.refresh()


def _started_bars() -> rich.progress.Progress:
    from rich.console import Console
    from rich.progress import BarColumn, TextColumn, TimeRemainingColumn
    from rich.progress import Progress as Bars

    words, figures = TextColumn("{task.description}", markup=False), TextColumn("{task.fields[figures]}")
    bars = Bars(
        *(words, BarColumn(), figures, TimeRemainingColumn()),
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    bars.start()
    return bars


def _figures(now: Progress) -> str:
    if not now.total:
        return ""
    return f"{now.done:,.0f} of {now.total:,.0f}" if now.counts_calls else f"{now.done / now.total:.0%}"


def _as_line(now: Progress, began: float) -> str:
    taken = time.monotonic() - began
    # A resumed run starts with calls already made, so its pace cannot be told from its count.
    left = taken * (now.total / now.done - 1) if now.done and now.total and not now.counts_calls else 0
    timing = f"about {left:.0f} s left" if left >= 1 else f"{taken:.0f} s so far"
    return ", ".join(filter(None, (now.what, _figures(now), timing)))


@contextlib.contextmanager
def shown() -> Iterator[None]:
    """Shows the events of the block."""
    display, ended = _Display(), threading.Event()

    def keep_drawing() -> None:
        while not ended.wait(_TICK):
            display.tick()

    (drawing := threading.Thread(target=keep_drawing, daemon=True)).start()
    try:
        with events.heard_by(display.hear):
            yield
    finally:
        ended.set()
        drawing.join()
        display.clear()

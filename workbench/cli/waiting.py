"""Says on standard error what a command is doing, once it has been silent for two seconds."""

import contextlib
import shutil
import sys
import threading
import time
from collections.abc import Iterator

from workbench.core import progress
from workbench.core.text import one_line, visible

_PATIENCE, _TICK, _LINE_EVERY = 2.0, 0.25, 10.0  # seconds; the last is for a log, where lines are not redrawn
_ERASE = "\r\x1b[K"


class _Line:
    def __init__(self) -> None:
        self.lock, self.is_drawn, self.is_held, self.due = threading.RLock(), False, False, 0.0

    def clear(self) -> None:
        """Makes room for other output."""
        with self.lock:
            if self.is_drawn:
                sys.stderr.write(_ERASE)
                sys.stderr.flush()
            self.is_drawn, self.due = False, time.monotonic() + _PATIENCE

    def draw(self, task: progress.Task) -> None:
        with self.lock, contextlib.suppress(OSError, ValueError):
            if self.is_held:
                return
            while task.news and time.monotonic() > task.started + _PATIENCE:
                sys.stderr.write(f"{_ERASE * self.is_drawn}{visible(task.news.pop(0))}\n")
            if time.monotonic() < max(self.due, task.started + _PATIENCE / 2):
                return
            if sys.stderr.isatty():
                sys.stderr.write(_ERASE + one_line(str(task), shutil.get_terminal_size().columns - 2))
                self.is_drawn = True
            else:
                sys.stderr.write(f"{visible(str(task))}\n")
                self.due = time.monotonic() + _LINE_EVERY
            sys.stderr.flush()


_line = _Line()
clear = _line.clear


@contextlib.contextmanager
def held() -> Iterator[None]:
    """For a block that draws on the terminal itself."""
    clear()
    _line.is_held = True
    try:
        yield
    finally:
        _line.is_held = False


@contextlib.contextmanager
def shown() -> Iterator[None]:
    ended = threading.Event()

    def watch() -> None:
        while not ended.wait(_TICK):
            for task in progress.under_way[:1]:
                _line.draw(task)

    clear()
    (watcher := threading.Thread(target=watch, daemon=True)).start()
    try:
        yield
    finally:
        ended.set()
        watcher.join()
        clear()

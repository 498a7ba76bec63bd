"""Runs pure Python work in helper processes, on this machine's other cores."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from types import ModuleType
from typing import TypeVar

from workbench.core.errors import Paused
from workbench.core.machine import process

T = TypeVar("T")
R = TypeVar("R")
_MOST = 8  # more would only wait for the one process that stores their results


def _count() -> int:
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(_MOST, allowed or 1)


def _start() -> None:
    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    process.tune()
    threading.Thread(target=end_with_parent, daemon=True).start()


@contextmanager
def _without_the_main_script() -> Iterator[None]:
    """Helpers that start in this block do not run this process's main script again, and leave Ctrl-C to this process.

    Python starts a helper by importing `__main__`, and has no option not to. That may be a user's script with no guard,
    which would then run once in each helper. So an empty module stands in for it while they are started.
    """
    main, blocked = sys.modules["__main__"], signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    sys.modules["__main__"] = ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main
        signal.pthread_sigmask(signal.SIG_SETMASK, blocked)


@contextmanager
def started(calls: Sequence[Callable[[], R]]) -> Iterator[list[Future[R]]]:
    """The calls' results to come. Those that are unfinished when the block ends are given up."""
    # A forked process would share the session's locks, so each starts afresh.
    context, others = multiprocessing.get_context("spawn"), set(multiprocessing.active_children())
    with ProcessPoolExecutor(min(_count(), len(calls)), context, _start) as pool:
        with _without_the_main_script():
            results = [pool.submit(call) for call in calls]
        helpers = set(multiprocessing.active_children()) - others
        try:
            yield results
        except BrokenExecutor:
            raise Paused("A helper process died, perhaps for want of memory.", "Run `workbench resume`.") from None
        finally:
            for helper in () if all(each.done() for each in results) else helpers:
                helper.kill()


def mapped(work: Callable[[T], R], batches: Sequence[T]) -> Iterator[R]:
    """The result of each batch, in order."""
    with started([partial(work, batch) for batch in batches]) as results:
        yield from (each.result() for each in results)

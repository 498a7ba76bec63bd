"""Starts, pauses and resumes a session's worker."""

import os
import select
import subprocess
import sys
import threading

from workbench.core.errors import WorkbenchError
from workbench.core.machine import permissions
from workbench.store import notebook, runs
from workbench.store.disk import locks
from workbench.store.file import Store, explain

READY = b"ready\n"
_START_SECONDS = 60


def requeue(store: Store) -> int:
    """Queues whatever was paused or interrupted, and says how many runs that is."""
    if locks.has_worker(store.path):
        raise locks.second_worker(store.path)
    unfinished = runs.unfinished(store)
    for run in unfinished:
        runs.update(store, run.id, state="queued")
    return len(unfinished)


def detach(store: Store) -> None:
    """Starts a worker that outlives this terminal, unless one is running. Returns once it holds the lock."""
    if locks.has_worker(store.path):
        return
    log = locks.sidecar(store.path, "log")
    try:
        log.unlink(missing_ok=True)  # it may be a colleague's, or a link that came with the session
        permissions.create(log, [store.path])
        errors = log.open("ab")
    except OSError as error:
        raise explain(error, log) from None
    heard, told = os.pipe()
    with errors, os.fdopen(heard, "rb") as handshake:
        worker = subprocess.Popen(
            [sys.executable, "-P", "-m", "workbench.worker", str(store.path), str(told)],
            stdin=subprocess.DEVNULL,
            stdout=errors,
            stderr=errors,
            pass_fds=[told],
            start_new_session=True,
        )
        os.close(told)
        threading.Thread(target=worker.wait, daemon=True).start()
        ready = select.select([handshake], [], [], _START_SECONDS)[0] and handshake.readline() == READY
    if not ready and not locks.has_worker(store.path):
        raise WorkbenchError("The worker did not start.", f"Its output is in {log}.")


def pause(store: Store) -> bool:
    """Asks the worker to finish its calls in flight and leave. False if there is none."""
    if running := locks.has_worker(store.path):
        runs.send(store, "pause")
    return running


def cancel(store: Store) -> int:
    """Gives up on the unfinished runs. What they bought is kept."""
    unfinished = runs.unfinished(store)
    for run in unfinished:
        runs.update(store, run.id, state="cancelled")
        notebook.log(store, "run", f"Cancelled run {run.id} ({run.kind})")
    return len(unfinished)


def add_budget(store: Store, calls: int) -> bool:
    """Gives the unfinished probe more calls. False if there is none."""
    with store.writing():
        probes = [run for run in runs.unfinished(store) if run.kind == "probe"]
        for run in probes[-1:]:
            runs.update(store, run.id, budget=run.budget + calls)
            notebook.log(store, "run", f"Added {calls:,} calls to run {run.id}")
    return bool(probes)

"""Starts and stops a session's worker, and says what calls would cost."""

import time
from dataclasses import dataclass

from workbench.app.handle import OpenSession
from workbench.core import events
from workbench.core.settings import ModelSettings
from workbench.models import prices
from workbench.runs.engine import control, costs

_BETWEEN_LOOKS = 0.1  # seconds


@dataclass(frozen=True)
class Stopped:
    was_running: bool
    cancelled: int  # runs


def start_worker(session: OpenSession) -> None:
    """Leaves the queued runs to a worker that outlives this process, unless one is at work."""
    control.detach(session.store)


def requeue(session: OpenSession) -> int:
    """Queues whatever was paused or interrupted, and says how many runs that is."""
    return control.requeue(session.store)


def pause(session: OpenSession) -> bool:
    """Asks the worker to finish its calls in flight and leave, without waiting for that. False if there is none."""
    return control.pause(session.store)


def cancel(session: OpenSession) -> int:
    """Gives up on the unfinished runs, and says how many. What they bought is kept."""
    return control.cancel(session.store)


def stop(session: OpenSession, cancels: bool = False) -> Stopped:
    """Pauses the worker and waits until it has left. It then `cancels` the unfinished runs, if asked to."""
    if was_running := pause(session):
        events.note("Finishing the calls in flight…")
        while session.has_worker():
            time.sleep(_BETWEEN_LOOKS)
    return Stopped(was_running, cancel(session) if cancels else 0)


def cost_of(session: OpenSession, calls: int) -> str:
    """A phrase on what this many calls to the target would cost, going by its calls so far."""
    return costs.cost_of(session.store, calls)


def cost_before_any_call(model: ModelSettings, calls: int) -> str:
    return prices.estimate(model, calls, *costs.USUAL_TOKENS)

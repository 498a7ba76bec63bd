"""Measures signs on failures and matched passes."""

from dataclasses import dataclass

from workbench.app import work
from workbench.app.work import RunRequest, Worked
from workbench.core import events
from workbench.findings import signs
from workbench.runs.engine.costs import cost_of
from workbench.runs.signs import MeasureSigns
from workbench.signs.catalogue import Signs
from workbench.store import modes


@dataclass(frozen=True, kw_only=True)
class SignsRequest(RunRequest):
    budget: int = signs.USUAL_BUDGET
    mode: int | None = None  # by default, all the session's failures


@dataclass(frozen=True)
class SignsResult(Worked):
    signs: Signs | None


def measure_signs(request: SignsRequest) -> SignsResult | None:
    with work.prepare_existing(request) as store:
        MeasureSigns.plan(store, request.budget, modes.get(store, request.mode) if request.mode else None)
        events.note(f"Measuring signs: {cost_of(store, request.budget)}.")
        worked = work.execute(store, request)
        return SignsResult(worked.summaries, signs.measured(store, request.mode)) if worked else None

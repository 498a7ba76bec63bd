"""Takes a baseline."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from workbench.app import work
from workbench.app.asking import inputs
from workbench.app.asking.inputs import Guidance, InputsRequest
from workbench.app.work import Worked
from workbench.core.errors import WorkbenchError
from workbench.runs.baseline import Baseline
from workbench.session import notes
from workbench.store.counts import totals


@dataclass(frozen=True, kw_only=True)
class BaselineRequest(InputsRequest):
    limit: int | None = None  # cases in all
    repeats: int = 1
    select: int | None = None  # ask only this many of the data's cases, and estimate the whole score
    guidance: Guidance = field(default_factory=Guidance)


@dataclass(frozen=True)
class BaselineResult(Worked):
    notes: Sequence[str]  # on the data's groups
    stability: str  # how the verdicts held over repeats, if there were any


def take_baseline(request: BaselineRequest) -> BaselineResult | None:
    """Asks the target a data set, or even draws from families, and checks the replies."""
    if request.select and (not request.data or request.families):
        raise WorkbenchError("--select chooses among the cases of a data file.", "Give --data, without --family.")
    if not request.select and request.guidance != Guidance():
        raise WorkbenchError("--history, --adaptive and --precision guide a selection.", "Add --select N.")
    read = inputs.read(request)
    choosing = inputs.choosing(request.select, request.guidance, read) if request.select else None
    with work.prepare(request) as store:
        if choosing:
            from workbench.runs.select import Select  # here, since it loads SciPy

            read.store_readings(store)
            Select.plan(store, read.cases, choosing)
        else:
            Baseline.plan(store, read, request.limit, request.repeats)
        if not (worked := work.execute(store, request)):
            return None
        stability = totals.describe_stability(totals.stability(store)) if request.repeats > 1 else ""
        return BaselineResult(worked.summaries, notes.on_groups(store), stability)

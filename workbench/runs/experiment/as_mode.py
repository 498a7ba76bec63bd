"""Makes a mode of a supported hypothesis."""

from collections import Counter
from dataclasses import replace

from workbench.core.errors import WorkbenchError
from workbench.core.investigation import Evidence
from workbench.findings import populations, trials, upkeep
from workbench.modes.boundary import Boundary
from workbench.modes.mode import Basis, Mode
from workbench.modes.trial import Trial
from workbench.runs.experiment import RunExperiment
from workbench.store import modes, notebook, results, runs
from workbench.store.file import Store


def _test_of(store: Store, number: int) -> tuple[int, RunExperiment]:
    """The last finished run that tested the hypothesis's rule."""
    done = {run.id: run.spec for run in runs.every(store) if run.kind == RunExperiment.name and run.state == "done"}
    for run in sorted(done, reverse=True):
        if (spec := RunExperiment.load(done[run])).hypothesis == number and spec.experiment.kind == "region":
            return run, spec
    raise WorkbenchError(
        f"Hypothesis {number} has no tested rule.", "Test a claim that the target fails more, by --rule."
    )


def as_mode(store: Store, number: int) -> Mode:
    """The mode, whose trial is the hypothesis's test if that was on new cases, and else the held-out ones."""
    if (outcome := notebook.get(store, number).outcome) != "supported":
        raise WorkbenchError(f"Hypothesis {number} is {outcome}.", "Only a supported one can become a mode.")
    run, test = _test_of(store, number)
    scope, cases = test.experiment.scope, results.planned(store, run)
    source = Counter(case.source for case in cases if case.id in test.inside).most_common(1)[0][0]
    boundary, population = Boundary.parse(scope.rule or ""), populations.load(store, source)
    for mode in modes.every(store):
        if mode.id == scope.mode or (mode.source, mode.boundary, mode.status) == (source, boundary, "confirmed"):
            return mode
    share = float(population.covers(boundary).mean())
    mode = Mode(source, scope.family, boundary, counts=scope.counts, share=share, own=True)
    mode = replace(mode, id=modes.save(store, replace(mode, heading=population.phrasing.title(mode))))
    fresh = [case for case in cases if case.source == source]
    trials.save(store, population.recorded_trial(mode) if test.caveat else Trial.on(mode, fresh, Basis.NEW_CASES))
    upkeep.restate(population)
    notebook.attach(store, number, Evidence("mode", str(mode.id), (mode := modes.get(store, mode.id)).title))
    return mode

"""Starts experiments, and ties each to its hypothesis in the notebook."""

from __future__ import annotations

from pathlib import Path

from workbench.core.errors import WorkbenchError
from workbench.core.investigation import Evidence, Hypothesis
from workbench.core.records import digest
from workbench.experiments import statements
from workbench.findings import scope
from workbench.models import connect
from workbench.session import setup, trust
from workbench.session.plans import USUAL_BUDGET, Experiment, Plan, plan
from workbench.store import locks, notebook, results, runs, settings
from workbench.store.file import Store, to_json

__all__ = ["USUAL_BUDGET", "Experiment", "Plan", "plan"]

EXPECTATIONS = {
    "region": "It fails more inside than outside.",
    "intervention": "The change raises the pass rate here.",
    "knowledge": "Supplying a prerequisite fixes more failures than an irrelevant sentence does.",
}


def on_statements(template: str, path: Path | None, pairs: int) -> Experiment:
    return Experiment(
        "internals", template=template, twins=tuple(statements.read_twins(path or statements.DEFAULT)[:pairs])
    )


def start(store: Store, made: Plan, hypothesis: Hypothesis) -> int:
    """Records the hypothesis with its expectation, and then queues its test. Gives the hypothesis's id."""
    experiment = made.experiment
    if made.variant:
        # A change that comes from a stored experiment was not typed here, and may be someone else's.
        trust.agree(() if hypothesis.experiment else setup.typed_demands(made.variant, experiment.change))
        trust.require(store, trust.of_model(made.variant))
        connect.ensure_available(made.variant)
    with store.writing():
        if resumed := _resumed(store, experiment, hypothesis.claim):
            return resumed
        number = hypothesis.id or notebook.add(store, hypothesis)
        if mode := experiment.scope.get("mode"):
            notebook.attach(store, number, Evidence("mode", str(mode), scope.find_mode(store, mode).title))
        usual = statements.EXPECTATIONS.get(experiment.template) or EXPECTATIONS[experiment.kind]
        notebook.edit(store, number, "claim", hypothesis.claim)
        notebook.edit(store, number, "expectation", hypothesis.expectation or usual)
        notebook.edit(store, number, "experiment", to_json(experiment.dump()))
        spec = {
            "hypothesis": number,
            "experiment": experiment.dump(),
            "inside": [case.id for case in made.inside],
            "outside": [case.id for case in made.outside],
            "variant": made.variant and made.variant.dump(),
            "caveat": made.caveat,
        }
        if made.variant:
            settings.add_variant(store, made.variant)
        results.plan(
            store, runs.add(store, "experiment", spec, made.calls), [*made.inside, *made.outside], "experiment"
        )
    return number


def _resumed(store: Store, experiment: Experiment, claim: str) -> int | None:
    """The same test of the same claim, asked for again after a pause or a crash, carries on where it stopped."""
    for run in [] if locks.has_worker(store.path) else runs.unfinished(store):
        same = run.kind == "experiment" and digest(run.spec["experiment"]) == digest(experiment.dump())
        if same and (hypothesis := find_hypothesis(store, run.spec["hypothesis"])).claim == claim:
            runs.update(store, run.id, state="queued")
            return hypothesis.id
    return None


def find_hypothesis(store: Store, number: int) -> Hypothesis:
    if not (found := [each for each in notebook.hypotheses(store) if each.id == number]):
        raise WorkbenchError(f"There is no hypothesis {number}.", f"`workbench notebook {store.path}` lists them.")
    return found[0]


def stored_experiment(hypothesis: Hypothesis) -> Experiment:
    if not hypothesis.experiment:
        raise WorkbenchError(
            f"Hypothesis {hypothesis.id} has no experiment yet.",
            "Give it one: add --mode or --rule, or press t on it in the app.",
        )
    return Experiment.load(hypothesis.experiment)

"""Plans experiments. A plan fixes every case, and says what it will cost and could detect, before any call is made."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any

from workbench.core import stats
from workbench.core.errors import WorkbenchError
from workbench.core.findings import Evidence, Hypothesis
from workbench.core.records import Case
from workbench.core.settings import ModelSettings, Stored
from workbench.experiments import intervention, knowledge, statements
from workbench.session import families, jobs, scope, setup, trust
from workbench.session.scope import Scope
from workbench.store import notebook, results, runs, settings, totals
from workbench.store.file import Store, to_json

EXPECTATIONS = {
    "region": "It fails more inside than outside.",
    "intervention": "The change raises the pass rate here.",
    "knowledge": "Supplying a prerequisite fixes more failures than an irrelevant sentence does.",
    "internals": "The signal tells false statements from true ones, and does so better than their length.",
}
_ALL = 10**9


@dataclass(frozen=True)
class Experiment(Stored):
    """How a hypothesis is tested. It is kept with it, so that it can be run again, here or after a replay."""

    kind: str
    scope: Mapping[str, Any] = field(default_factory=dict)
    budget: int = 0
    change: Mapping[str, Any] = field(default_factory=dict)  # to the target's settings
    step_by_step: bool = False
    examples: int = 0
    prerequisites: tuple[str, ...] = ()  # each `QUESTION => ANSWER`
    template: str = ""  # one of the experiments on internal states
    twins: tuple[Sequence[str], ...] = ()


@dataclass(frozen=True)
class Plan:
    experiment: Experiment
    inside: Sequence[Case] = ()
    outside: Sequence[Case] = ()
    calls: int = 0
    variant: ModelSettings | None = None
    caveat: str = ""

    def describe(self, store: Store) -> str:
        if self.experiment.kind == "internals":
            return f"Reads {len(self.experiment.twins)} pairs of statements inside the local model, at no cost."
        baseline = totals.totals(store).of_baseline.pass_rate
        base = min(0.5, 1 - baseline.value) if baseline.total >= 20 else 0.2
        each = min(len(self.inside), len(self.outside)) if self.experiment.kind == "region" else len(self.inside)
        gap = stats.detectable(each, base)
        power = (
            f"It would detect a difference of about {gap * 100:.0f} points four times in five."
            if gap < 1
            else "That is too few to detect anything."
        )
        counts = f"{len(self.inside)} cases inside" + (f" and {len(self.outside)} outside" if self.outside else "")
        return f"{counts}: {jobs.cost_of(store, self.calls)}. {power} {self.caveat}".strip()


def plan(store: Store, experiment: Experiment) -> Plan:
    if experiment.kind == "internals":
        target = settings.model(store)
        if not target or target.provider != "local":
            raise WorkbenchError(
                "Internal states can be read only in a local model.", "Use a session with --model local/NAME."
            )
        return Plan(experiment)
    place = scope.resolved(store, Scope.load(experiment.scope))
    rng = Random(f"{settings.running(store).seed} {len(runs.every(store))}")
    planners = {"region": _region, "intervention": _intervention, "knowledge": _knowledge}
    made = planners[experiment.kind](store, experiment.updated({"scope": place.dump()}), place, rng)
    if not made.inside:
        raise WorkbenchError(f"Nothing that can be tested matches {place}.", "Widen the rule, or check its values.")
    return made


def _unasked(store: Store, cases: Sequence[Case]) -> int:
    return sum(not results.get(store, case.id) for case in cases)


def _region(store: Store, experiment: Experiment, place: Scope, rng: Random) -> Plan:
    half = max(1, experiment.budget // 2)
    inside = _side(store, place, half, rng, True, ())
    outside = _side(store, place, half, rng, False, {case.cluster for case in inside})
    if inside and not outside:
        raise WorkbenchError(f"Every case matches {place}, so there is no outside to compare.", "Narrow the rule.")
    calls = _unasked(store, [*inside, *outside])
    reused = calls < len(inside) + len(outside) and not place.mode
    caveat = "It uses cases that were asked before; if they suggested the rule, the result flatters it." * reused
    return Plan(experiment, inside, outside, min(calls, experiment.budget), caveat=caveat)


def _side(store: Store, place: Scope, count: int, rng: Random, inside: bool, but: Any) -> list[Case]:
    """New cases if there are enough. Otherwise the data's answered cases join in, as they cost nothing."""
    cases = scope.draw(store, place, count if place.family else _ALL, rng, inside, but)
    asked = results.outcomes(store) if not place.family else {}
    fresh = [case for case in cases if case.id not in asked][:count] if settings.model(store) else []
    return (
        fresh
        if len(fresh) == count
        else fresh + [case for case in cases if case.id in asked][: count if "move" in (place.rule or "") else None]
    )


def _intervention(store: Store, experiment: Experiment, place: Scope, rng: Random) -> Plan:
    target = settings.model(store)
    variant = setup.changed(target, experiment.change)
    if not variant or not (experiment.change or experiment.step_by_step or experiment.examples):
        raise WorkbenchError(
            "An intervention needs a target, and a change to it.",
            "Give a system prompt, steps, examples, a temperature or a model.",
        )
    examples = scope.draw(store, place, experiment.examples, rng)
    variant = intervention.with_examples(variant, examples) if examples else variant
    variant = intervention.step_by_step(variant) if experiment.step_by_step else variant
    shown = {case.cluster for case in examples}
    inside = scope.draw(store, place, max(1, experiment.budget * 3 // 8), rng, but=shown)
    left = experiment.budget - len(inside) - _unasked(store, inside)
    known = [r.case for r in results.first_results(store) if r.origin == "baseline" and r.verified]
    others = [case for case, held in zip(known, scope.is_inside(store, place, known), strict=True) if not held]
    outside = rng.sample(others, max(0, min(left, len(others), 2 * len(inside))))
    if len(outside) < left // 2 and place.rule != "True":
        taken = {case.cluster for case in (*inside, *outside)}
        outside += scope.draw(store, place, (left - len(outside)) // 2, rng, inside=False, but=taken)
    calls = len(inside) + len(outside) + _unasked(store, [*inside, *outside])
    return Plan(experiment, inside, outside, min(calls, experiment.budget), variant)


def _knowledge(store: Store, experiment: Experiment, place: Scope, rng: Random) -> Plan:
    declared = families.current(store, place.family).prerequisites if place.family else []
    if any("=>" not in each for each in experiment.prerequisites):
        raise WorkbenchError("A prerequisite needs its answer.", "Write it as 'QUESTION => ANSWER'.")
    count = (
        len(experiment.prerequisites)
        or len(declared)
        or knowledge.MOST_WRITTEN * bool(settings.model(store, "generator"))
    )
    if not count:
        raise WorkbenchError(
            f"No prerequisites are known for {place}.", "Give --prerequisite 'QUESTION => ANSWER', or a --generator."
        )
    failures = [result.case for result in results.first_results(store) if result.failed]
    failures = [case for case, held in zip(failures, scope.is_inside(store, place, failures), strict=True) if held]
    if not failures:
        raise WorkbenchError(f"The session has no failures in {place} to explain.", "Probe there first.")
    each = 1 + 2 * count
    inside = rng.sample(failures, max(1, min(len(failures), experiment.budget // each)))
    caveat = "" if experiment.prerequisites or declared else "The generator's prerequisites are not checked by code."
    return Plan(experiment, inside, calls=min(each * len(inside), experiment.budget), caveat=caveat)


def on_statements(template: str, path: Path | None, pairs: int) -> Experiment:
    return Experiment(
        "internals", template=template, twins=tuple(statements.read_twins(path or statements.DEFAULT)[:pairs])
    )


def start(store: Store, made: Plan, hypothesis: Hypothesis) -> int:
    """Records the hypothesis, if it is new, with its expectation, and then queues its test. Gives the hypothesis's id."""
    experiment = made.experiment
    if made.variant:
        trust.agree(setup.typed_demands(made.variant, experiment.change) if not hypothesis.id else ())
    with store.writing():
        evidence = (
            [Evidence("mode", str(mode), scope.find_mode(store, mode).title)]
            if (mode := experiment.scope.get("mode"))
            else []
        )
        expectation = hypothesis.expectation or EXPECTATIONS[experiment.kind]
        number = hypothesis.id or notebook.add(
            store, Hypothesis(hypothesis.claim, evidence=(*evidence, *hypothesis.evidence))
        )
        notebook.edit(store, number, "expectation", expectation)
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


def find_hypothesis(store: Store, number: int) -> Hypothesis:
    if not (found := [each for each in notebook.hypotheses(store) if each.id == number]):
        raise WorkbenchError(f"There is no hypothesis {number}.", f"`workbench notebook {store.path}` lists them.")
    return found[0]


def stored_experiment(hypothesis: Hypothesis) -> Experiment:
    if not hypothesis.experiment:
        raise WorkbenchError(
            f"Hypothesis {hypothesis.id} has no experiment yet.", "Press E on a case or a mode to give it one."
        )
    return Experiment.load(hypothesis.experiment)

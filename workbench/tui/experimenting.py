"""The dialogs that start an experiment from a case, a mode or a hypothesis."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from workbench.core.errors import WorkbenchError
from workbench.core.investigation import Evidence, Hypothesis
from workbench.experiments.statements import CLAIMS
from workbench.findings.scope import Scope
from workbench.modes.boundary import WHOLE
from workbench.runs.experiment import RunExperiment, design, planning
from workbench.runs.experiment.design import Experiment
from workbench.runs.experiment.planning import Plan
from workbench.session import setup
from workbench.session.config import with_profile
from workbench.store import results, settings
from workbench.store.file import Store
from workbench.tui.desk import Desk
from workbench.tui.dialogs import Field, Form, Picker, Question, Then
from workbench.tui.starting import whole_number

_NOTEBOOK = 4


def propose(desk: Desk, experiment: Experiment, hypothesis: Hypothesis, started: Callable[[], object] = list) -> None:
    """Plans it, shows what it costs and could detect, and starts it if the user agrees."""

    def planned(store: Store) -> tuple[Plan, str]:
        plan = planning.draw_up(store, experiment)
        return plan, plan.describe(store)

    def begin(plan: Plan, store: Store) -> None:
        desk.panes[_NOTEBOOK].wanted = RunExperiment.plan(store, plan, hypothesis)

    def show() -> None:
        started()
        desk.switch(desk.panes[_NOTEBOOK])

    def ask(made: tuple[Plan, str]) -> None:
        start = partial(desk.start, partial(begin, made[0]), show)
        desk.open(Question(hypothesis.claim, made[1], start))

    desk.background("Planning…", planned, ask)


def _temperature(text: str) -> dict[str, Any]:
    with contextlib.suppress(ValueError):
        if 0 <= float(text) <= 5:
            return {"change": {"temperature": float(text)}}
    raise WorkbenchError("The temperature must be a number from 0 to 5.")


def _model(name: str, url: str) -> dict[str, Any]:
    change = with_profile({"model": name} | ({"base_urls": (url,)} if url else {}))
    setup.changed(None, change)
    return {"change": change}


def scope_of(store: Store, hypothesis: Hypothesis) -> Scope:
    """Where its evidence points: at a mode, or else at a case's family, or else at the session's only family."""
    if mode := next((each.ref for each in hypothesis.evidence if each.kind == "mode"), None):
        return Scope(mode=int(mode))
    cited = (results.case(store, each.ref) for each in hypothesis.evidence if each.kind == "case")
    if case := next(filter(None, cited), None):
        return Scope(family=case.family)
    families = list(settings.families(store))
    if len(families) + bool(results.data_sets(store)) != 1:
        raise WorkbenchError("It has no mode or case to say where to test it.", "Press h on one to attach it.")
    return Scope(family=next(iter(families), None))


def choose(desk: Desk, scope: Scope, evidence: Sequence[Evidence], untested: Hypothesis | None = None) -> None:
    """The experiment tests a new hypothesis, unless an untested one is given."""
    hypothesis = untested or Hypothesis("", evidence=tuple(evidence))

    def form(
        kind: design.ExperimentKind, claim: str, more: Sequence[Field] = (), read: Callable[..., dict[str, Any]] = dict
    ) -> Then:
        draft = f"experiment {hypothesis.id} {claim}"

        def submit(*values: str) -> Then:
            own, (*rule, claim, expectation, calls) = values[: len(more)], values[len(more) :]
            if not claim or rule == [""]:
                raise WorkbenchError(f"It needs {'a rule' if claim else 'a claim'}.")
            place = (scope if scope.mode else scope.updated(rule=rule[0])).resolved(desk.store)
            experiment = Experiment(kind=kind, scope=place, budget=whole_number(calls, "Calls"), **read(*own))
            desk.drafts[draft] = list(values)
            claimed = replace(hypothesis, claim=claim, expectation=expectation)
            return partial(propose, desk, experiment, claimed, partial(desk.drafts.pop, draft, None))

        def show() -> None:
            rule = Field("Where", "" if kind == "region" else WHOLE.expression or "", "a rule, such as a < b")
            fields = [
                *more,
                *([] if scope.mode else [rule]),
                Field("Claim", hypothesis.claim or claim),
                Field("Expectation", hypothesis.expectation or design.EXPECTATIONS[kind]),
                Field("Calls", str(design.USUAL_BUDGET)),
            ]
            if typed := desk.drafts.get(draft):
                fields = [replace(field, value=value) for field, value in zip(fields, typed, strict=True)]
            desk.open(Form("Experiment", fields, submit, "The next step shows the cost, before anything is asked."))

        return show

    here = f"mode {scope.mode}" if scope.mode else scope.family or "the data"
    helps = partial(form, "intervention")
    choices = {
        "Region: does it fail more here?": form("region", f"It fails more in {here}"),
        "Intervention: another system prompt": helps(
            f"Another system prompt helps in {here}",
            [Field("System prompt")],
            lambda text: {"change": {"system": text}},
        ),
        "Intervention: step-by-step reasoning": helps(
            f"Reasoning step by step helps in {here}", (), lambda: {"step_by_step": True}
        ),
        "Intervention: solved examples": helps(
            f"Examples help in {here}",
            [Field("Examples", "4")],
            lambda count: {"examples": whole_number(count, "Examples")},
        ),
        "Intervention: another temperature": helps(
            f"Another temperature helps in {here}", [Field("Temperature", "0")], _temperature
        ),
        "Intervention: another model": helps(
            f"Another model does better in {here}", [Field("Model"), Field("Base URL")], _model
        ),
        "Prerequisites: does it lack one, or fail to use it?": form(
            "knowledge",
            f"A missing or unused prerequisite explains {here}",
            [Field("Prerequisite", "", "QUESTION => ANSWER; blank for the family's or the generator's")],
            lambda text: {"prerequisites": (text,) if text else ()},
        ),
    }
    desk.open(Picker("Experiment", choices))


def on_statements(desk: Desk) -> None:
    planning.require_local(settings.model(desk.store))

    def form(template: str) -> None:
        def submit(path: str) -> Then:
            experiment = Experiment.on_statements(template, Path(path).expanduser() if path else None, 200)
            return partial(propose, desk, experiment, Hypothesis(CLAIMS[template]))

        desk.open(
            Form(
                CLAIMS[template],
                [Field("Statements", "", "a file of statement and label; blank for the built-in table")],
                submit,
            )
        )

    desk.open(Picker("Experiments on internal states", {claim: partial(form, name) for name, claim in CLAIMS.items()}))

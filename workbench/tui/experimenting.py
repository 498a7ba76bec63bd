"""The dialogs that start an experiment from a case, a mode or a hypothesis."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from workbench.core.errors import WorkbenchError
from workbench.core.findings import Evidence, Hypothesis
from workbench.experiments.statements import CLAIMS
from workbench.session import experiments
from workbench.session.config import with_profile
from workbench.session.experiments import Experiment, Plan
from workbench.session.scope import Scope
from workbench.store.file import Store
from workbench.tui.desk import Desk
from workbench.tui.dialogs import Field, Form, Picker, Question, Then
from workbench.tui.starting import whole_number

_NOTEBOOK = 4


def propose(desk: Desk, experiment: Experiment, hypothesis: Hypothesis) -> None:
    """Plans it, shows what it costs and could detect, and starts it if the user agrees."""

    def planned(store: Store) -> tuple[Plan, str]:
        plan = experiments.plan(store, experiment)
        return plan, plan.describe(store)

    def begin(plan: Plan, store: Store) -> None:
        desk.panes[_NOTEBOOK].wanted = experiments.start(store, plan, hypothesis)

    def ask(made: tuple[Plan, str]) -> None:
        start = partial(desk.start, partial(begin, made[0]), lambda: desk.switch(desk.panes[_NOTEBOOK]))
        desk.open(Question(hypothesis.claim, made[1], start))

    desk.background("Planning…", planned, ask)


def _temperature(text: str) -> dict[str, Any]:
    try:
        return {"change": {"temperature": min(5.0, max(0.0, float(text)))}}
    except ValueError:
        raise WorkbenchError("The temperature must be a number.") from None


def _model(name: str, url: str) -> dict[str, Any]:
    return {"change": with_profile({"model": name} | ({"base_urls": (url,)} if url else {}))}


def choose(desk: Desk, scope: Scope, evidence: Sequence[Evidence]) -> None:
    def form(kind: str, claim: str, more: Sequence[Field] = (), read: Callable[..., dict[str, Any]] = dict) -> Then:
        def submit(*values: str) -> Then:
            own, (*rule, claim, expectation, calls) = values[: len(more)], values[len(more) :]
            place = scope if scope.mode else Scope(scope.family, rule[0])
            experiment = Experiment(kind, place.dump(), whole_number(calls, "Calls"), **read(*own))
            return partial(
                propose, desk, experiment, Hypothesis(claim, expectation=expectation, evidence=tuple(evidence))
            )

        rule = [] if scope.mode else [Field("Where", "" if kind == "region" else "True", "a rule, such as a < b")]
        fields = [
            *more,
            *rule,
            Field("Claim", claim),
            Field("Expectation", experiments.EXPECTATIONS[kind]),
            Field("Calls", "80"),
        ]
        return lambda: desk.open(
            Form("Experiment", fields, submit, "The next step shows the cost, before anything is asked.")
        )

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
    def form(template: str) -> None:
        def submit(path: str) -> Then:
            experiment = experiments.on_statements(template, Path(path).expanduser() if path else None, 200)
            return partial(propose, desk, experiment, Hypothesis(CLAIMS[template]))

        desk.open(
            Form(
                CLAIMS[template],
                [Field("Statements", "", "a file of statement and label; blank for the built-in table")],
                submit,
            )
        )

    desk.open(Picker("Experiments on internal states", {claim: partial(form, name) for name, claim in CLAIMS.items()}))

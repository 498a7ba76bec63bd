"""The dialogs that start an experiment from a case, a mode or a hypothesis. They are built in a thread."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from workbench.app.handle import OpenSession
from workbench.app.notebook import where_to_test
from workbench.core.errors import WorkbenchError
from workbench.core.investigation import Citation, Hypothesis
from workbench.logs.decoding import text_or_file
from workbench.logs.values.cells import structure
from workbench.modes.boundary import WHOLE
from workbench.tui import slow
from workbench.tui.forms.fields import model_fields, new_model, number, text_field, typed_path, whole_number
from workbench.tui.messages import Confirm, Field, Form, Message, Picker, SaveDraft, Start, Switch, Work

_Read = Callable[..., dict[str, Any]]


def propose(
    hypothesis: Hypothesis, given: slow.experiments.Experiment | None = None, started: Message = None
) -> Message:
    """Plans an experiment, or the hypothesis's own, shows what it costs and could detect, and starts it if agreed."""

    def ask(session: OpenSession) -> Message:
        proposal = slow.experiments.propose(session, hypothesis, given)
        start = Start(
            partial(slow.experiments.queue, proposal=proposal), lambda number: (started, Switch("notebook", number))
        )
        return Confirm(hypothesis.claim, proposal.terms, start)

    return Work(ask, doing="Planning…")


def _temperature(text: str) -> dict[str, Any]:
    value = number(text, lambda value: 0 <= value <= 5, "The temperature must be a number from 0 to 5.")
    return {"change": {"temperature": value}}


def _settings(text: str) -> dict[str, Any]:
    if not isinstance(given := structure(text), dict) or "instruction" in given:
        raise WorkbenchError("The settings must be a JSON object.", 'Write them as in {"top_p": 0.9}.')
    return {"change": dict(slow.candidates.of_the_user(given).settings)}


def _form(
    scope: slow.experiments.Scope, hypothesis: Hypothesis, kind: Any, claim: str, read: _Read, *own: Field
) -> Form:
    """The form of one experiment. `read` makes the experiment's settings from the values of its `own` fields."""
    design, draft = slow.experiments, f"experiment {hypothesis.id} {claim}"

    def check(values: tuple[str, ...], session: OpenSession) -> Message:
        *rule, claim, expectation, calls = values[len(own) :]
        if not claim or rule == [""]:
            raise WorkbenchError(f"It needs {'a rule' if claim else 'a claim'}.")
        place = design.checked_scope(session, scope if scope.mode else scope.updated(rule=rule[0]))
        budget = whole_number(calls, "Calls")
        given = design.Experiment(kind=kind, scope=place, budget=budget, **read(*values[: len(own)]))
        claimed = replace(hypothesis, claim=claim, expectation=expectation)
        return SaveDraft(draft, values), propose(claimed, given, SaveDraft(draft))

    rule = Field("Where", "" if kind == "region" else WHOLE.expression or "", "a rule, such as a < b")
    fields = [*own, *([] if scope.mode else [rule]), Field("Claim", hypothesis.claim or claim)]
    fields.append(Field("Expectation", hypothesis.expectation or design.EXPECTATIONS[kind]))
    fields.append(Field("Calls", str(design.USUAL_BUDGET)))
    about = "The next step shows the cost, before anything is asked."
    return Form("Experiment", fields, lambda *values: Work(partial(check, values)), about, draft)


def choose(subject: Hypothesis | list[Citation], family: str | None, mode: int | None) -> Message:
    """Offers the experiments on a mode, or else on a family or the data. Evidence makes a new hypothesis."""
    hypothesis = subject if isinstance(subject, Hypothesis) else Hypothesis("", evidence=tuple(subject))
    form = partial(_form, slow.experiments.Scope(family=family, mode=mode), hypothesis)
    here = f"mode {mode}" if mode else family or "the data"
    choices = {"Region: does it fail more here?": form("region", f"It fails more in {here}", dict)}

    def offer(name: str, claim: str, read: _Read, *own: Field) -> None:
        choices[f"Intervention: {name}"] = form("intervention", f"{claim} in {here}", read, *own)

    system, examples = text_field("System prompt"), Field("Examples", "4")
    offer(
        "another system prompt",
        "Another system prompt helps",
        lambda text: {"change": {"system": text_or_file(text)}},
        system,
    )
    offer("step-by-step reasoning", "Reasoning step by step helps", lambda: {"step_by_step": True})
    offer("solved examples", "Examples help", lambda count: {"examples": whole_number(count, "Examples")}, examples)
    offer("another temperature", "Another temperature helps", _temperature, Field("Temperature", "0"))
    offer(
        "other settings",
        "These settings help",
        _settings,
        Field("Settings", "", '{"reasoning_effort": "high", "votes": 3}'),
    )
    offer("another model", "Another model does better", lambda *v: {"change": new_model(*v)[1]}, *model_fields(None))
    choices["Prerequisites: does it lack one, or fail to use it?"] = form(
        "knowledge",
        f"A missing or unused prerequisite explains {here}",
        lambda text: {"prerequisites": (text,) if text else ()},
        Field("Prerequisite", "", "QUESTION => ANSWER; blank for the family's or the generator's"),
    )
    return Picker("Experiment", choices)


def test(hypothesis: Hypothesis, session: OpenSession) -> Message:
    """Proposes the hypothesis's experiment again, or offers some if it has none."""
    return propose(hypothesis) if hypothesis.experiment else choose(hypothesis, *where_to_test(session, hypothesis))


def on_statements(session: OpenSession) -> Message:
    slow.experiments.require_local(session)

    def submit(template: str, claim: str, path: str) -> Message:
        table, hypothesis = typed_path(path) if path else None, Hypothesis(claim)
        return Work(lambda _: propose(hypothesis, slow.experiments.Experiment.on_statements(template, table, 200)))

    fields = [Field("Statements", "", "a file of statement and label; blank for the built-in table")]
    forms = {claim: Form(claim, fields, partial(submit, n, claim)) for n, claim in slow.experiments.CLAIMS.items()}
    return Picker("Experiments on internal states", forms)

"""The dialogs that ask more about one case."""

from __future__ import annotations

from functools import partial

from workbench.core.errors import WorkbenchError
from workbench.core.records import Case, as_text
from workbench.runs.ask import Ask, edited
from workbench.runs.costs import cost_of
from workbench.session.browsing import term
from workbench.session.handle import Session
from workbench.session.status import Status
from workbench.tui.forms import starting
from workbench.tui.messages import Editor, Field, Form, Message, Say, ShowCases, Start, Switch, Work


def around(case: Case, status: Status | None, session: Session) -> Message:
    """Has the running probe look around the case, or else offers a probe that does."""
    from workbench.runs.probe import Probe

    def plan(twin: Session, budget: int) -> None:
        Probe.plan_sources(twin.store, [case.source], budget, around=case.id)

    if case.source == "edited":
        raise WorkbenchError("An edited case has no neighbours.", "Enter leads to the case that it was made from.")
    if status and status.state == "running" and status.run and Probe.look_around(session.store, status.run, case):
        return Say("The running probe will look around it.")
    return starting.spend("Probe around this case", 120, plan, Switch("search"))


def edited_prompt(case: Case) -> Message:
    """Opens the prompt in an editor, then asks for the reference, and then asks the target."""

    def ask(prompt: str, reference: str) -> Message:
        new = edited(case, prompt, reference)
        return Start(lambda session: Ask.plan(session.store, new), lambda _: ShowCases(term("id", new.id), "asked"))

    def form(prompt: str, session: Session) -> Message:
        about = f"Change the reference if your edit changed the answer. Cost: {cost_of(session.store, 1)}."
        field = Field("Reference", "" if case.reference is None else as_text(case.reference))
        return None if prompt.strip() in ("", case.prompt) else Form("Ask it", [field], partial(ask, prompt), about)

    keys = "Esc goes on to ask it · Ctrl+C cancels"
    return Editor("Edit the prompt", case.prompt, finish=lambda prompt: Work(partial(form, prompt)), keys=keys)

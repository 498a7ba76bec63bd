"""The dialogs that ask more about one case."""

from functools import partial

from workbench.core.errors import WorkbenchError
from workbench.core.records import as_text
from workbench.runs.costs import cost_of
from workbench.session import episodes
from workbench.session.browsing import CaseCard, term
from workbench.session.episodes import EpisodeCard
from workbench.session.handle import Session
from workbench.session.status import status
from workbench.tui import slow
from workbench.tui.forms import starting
from workbench.tui.messages import Editor, Field, Form, Message, Say, ShowCases, Start, Switch, Work


def around(card: CaseCard, session: Session) -> Message:
    """Has the running probe look around the case, or else offers a probe that does."""
    case, probe, run = card.result.case, slow.probe.Probe, status(session.store).run

    def plan(twin: Session, budget: int) -> None:
        probe.plan_sources(twin.store, [case.source], budget, around=case.id)

    if case.source == "edited":
        raise WorkbenchError("An edited case has no neighbours.", "Enter leads to the case that it was made from.")
    if run and session.has_worker() and probe.look_around(session.store, run, case):
        return Say("The running probe will look around it.")
    return starting.spend("Probe around this case", 120, plan, Switch("search"))


def edited_prompt(card: CaseCard, session: Session) -> Message:
    """Opens the prompt in an editor, then asks for the reference, and then asks the target."""
    case, run = card.result.case, slow.ask

    def ask(prompt: str, reference: str) -> Message:
        new = run.edited(case, prompt, reference)
        return Start(lambda session: run.Ask.plan(session.store, new), lambda _: ShowCases(term("id", new.id), "asked"))

    def form(prompt: str) -> Message:
        about = f"Change the reference if your edit changed the answer. Cost: {cost_of(session.store, 1)}."
        field = Field("Reference", "" if case.reference is None else as_text(case.reference))
        return None if prompt.strip() in ("", case.prompt) else Form("Ask it", [field], partial(ask, prompt), about)

    keys = "Esc goes on to ask it · Ctrl+C cancels"
    return Editor("Edit the prompt", case.prompt, finish=lambda prompt: Work(lambda _: form(prompt)), keys=keys)


def from_step(card: EpisodeCard, place: int, session: Session) -> Message:
    """Asks for the call that should come at a step, and then puts the conversation so far to the target."""

    def plan(expected: str, twin: Session) -> str:
        case = episodes.case_at(twin.store, card.result.case, place + 1, expected)
        slow.baseline.Baseline.queue(twin.store, [case])
        return case.id

    def ask(expected: str) -> Message:
        return Start(partial(plan, expected), lambda case_id: ShowCases(term("id", case_id), "asked"))

    step = card.steps[place]
    field = Field("The right call", step.action if step.kind == "call" else "", 'get_user(id="u_204"), or none')
    about = f"The target gets everything before step {place + 1}. Cost: {cost_of(session.store, 1)}."
    return starting.with_target(lambda _: Form("Make a case of this step", [field], ask, about))

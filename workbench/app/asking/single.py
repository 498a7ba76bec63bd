"""Asks the target one case that the user has made: an edited prompt, or a step of an episode."""

from dataclasses import dataclass

from workbench.app import work
from workbench.app.handle import OpenSession
from workbench.app.work import RunRequest, Worked
from workbench.core.records import Case, Result
from workbench.runs import ask
from workbench.runs.baseline import Baseline
from workbench.session import episodes
from workbench.store import settings
from workbench.store.cases import results


@dataclass(frozen=True, kw_only=True)
class StepRequest(RunRequest):
    episode: str  # the start of its id
    step: int  # from 1
    expected: str  # the call that should come there


@dataclass(frozen=True)
class StepCase:
    case: Case
    has_target: bool  # with none, the case waits for a baseline
    worked: Worked | None = None
    result: Result | None = None


def ask_step(request: StepRequest) -> StepCase:
    """Makes a case of the conversation before a step, and asks it."""
    with work.prepare_existing(request) as store:
        case = episodes.case_at(store, episodes.find(store, request.episode).case, request.step, request.expected)
        if not settings.model(store):
            results.add_case(store, case, "pool")
            return StepCase(case, has_target=False)
        Baseline.queue(store, [case])
        worked = work.execute(store, request)
        return StepCase(case, True, worked, results.get(store, case.id) if worked else None)


def ask_edited(session: OpenSession, original: Case, prompt: str, reference: str) -> Case:
    """Queues the case as the user rewrote it, and gives that case."""
    ask.AskOne.plan(session.store, case := ask.edited(original, prompt, reference))
    return case

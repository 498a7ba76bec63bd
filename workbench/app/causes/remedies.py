"""Seeks a remedy for a mode, and gives the remedies that a session has."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from workbench.app import work
from workbench.app.handle import OpenSession
from workbench.app.work import RunRequest
from workbench.core import events
from workbench.core.errors import WorkbenchError
from workbench.findings import upkeep
from workbench.modes.mode import Mode
from workbench.remedies.remedy import Change, Remedy
from workbench.runs.remedy import SeekRemedy, planning
from workbench.session.sharing import outputs, recipes
from workbench.store import modes, remedies
from workbench.store.file import Store


@dataclass(frozen=True, kw_only=True)
class RemedyRequest(RunRequest):
    mode: int | None = None
    combine: Sequence[int] = ()  # in place of a mode, the remedies to test together
    budget: int = 400
    own: Sequence[Change] = ()  # the user's changes, to try beside ours
    only: Sequence[str] = ()  # the levers to try; by default, all


def seek_remedy(request: RemedyRequest) -> list[Remedy]:
    """Races changes and tests the best. Gives that remedy and any route of it, or none if a worker has the search."""
    if not request.mode and len(request.combine) < 2:
        raise WorkbenchError(
            "A search needs a mode, and a combination two remedies or more.",
            "Give --mode ID, or repeat --combine for each.",
        )
    with work.prepare_existing(request) as store:
        if not (run := SeekRemedy.resumed(store, request.mode, request.budget)):
            plan = _plan(store, request)
            events.note(plan.describe(store))
            run = SeekRemedy.plan(store, plan)
        work.execute(store, request)
        return [each for each in remedies.every(store) if each.run == run]


def _plan(store: Store, request: RemedyRequest) -> planning.RemedyPlan:
    if not request.mode:
        raced = SeekRemedy.raced_for(store, request.combine)
        return planning.for_combination(store, request.combine, request.budget, raced)
    if not modes.every(store):
        upkeep.refresh(store)
    return planning.for_mode(store, modes.get(store, request.mode), request.budget, request.own, request.only)


def require_curable(session: OpenSession, mode: Mode) -> None:
    """Refuses a mode on which no change to the target could ever be tried."""
    if obstacle := planning.why_not(session.store, mode):
        raise obstacle


def listed(session: OpenSession, number: int | None = None) -> list[Remedy]:
    """All the session's remedies, or the one with this id."""
    return [remedies.get(session.store, number)] if number else remedies.every(session.store)


def as_record(session: OpenSession, remedy: Remedy) -> dict[str, Any]:
    return recipes.record(session.store, remedy)


def as_text(session: OpenSession, remedy: Remedy) -> str:
    """The remedy's system prompt, messages and settings, to paste into the user's own code."""
    return recipes.as_text(session.store, remedy)


def save(session: OpenSession, remedy: Remedy, path: Path) -> None:
    outputs.checked(path, [".json"])
    with outputs.draft_of(path, session.store) as draft:
        draft.write_text(as_text(session, remedy) + "\n", encoding="utf-8")

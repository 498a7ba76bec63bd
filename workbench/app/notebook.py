"""Reads and writes the notebook: hypotheses, their notes and the timeline."""

from dataclasses import dataclass
from typing import Literal

from workbench.app.cases import triage
from workbench.app.handle import OpenSession
from workbench.core.errors import WorkbenchError
from workbench.core.investigation import Hypothesis, TimelineEntry
from workbench.store import notebook, settings
from workbench.store.cases import results


def add_hypothesis(session: OpenSession, hypothesis: Hypothesis) -> int:
    return notebook.add(session.store, hypothesis)


def edit_hypothesis(
    session: OpenSession, number: int, field: Literal["claim", "expectation", "notes"], text: str
) -> None:
    notebook.edit(session.store, number, field, text)


def hypotheses(session: OpenSession, words: str = "") -> list[Hypothesis]:
    return notebook.search(session.store, words)


def timeline(session: OpenSession, limit: int = -1) -> list[TimelineEntry]:
    return notebook.timeline(session.store, limit)


def where_to_test(session: OpenSession, hypothesis: Hypothesis) -> tuple[str | None, int | None]:
    """The family and mode that its evidence points at: a mode, or a case's family, or the session's only family."""
    if mode := next((each.ref for each in hypothesis.evidence if each.kind == "mode"), None):
        return None, int(mode)
    cited = (results.case(session.store, each.ref) for each in hypothesis.evidence if each.kind == "case")
    if case := next(filter(None, cited), None):
        return case.family, None
    if len(names := settings.families(session.store)) + bool(results.data_sets(session.store)) != 1:
        raise WorkbenchError("It has no mode or case to say where to test it.", "Press h on one to attach it.")
    return next(iter(names), None), None


@dataclass(frozen=True, kw_only=True)
class Entry:
    """What to write on one hypothesis."""

    claim: str | None = None  # makes a new one
    on: int | None = None  # or else the id of one that is there
    note: str | None = None  # is added to its notes
    outcome: str | None = None


def write(session: OpenSession, entry: Entry) -> int:
    """Makes the whole entry or none of it, and gives the hypothesis's id."""
    store = session.store
    with store.writing():
        if not (number := notebook.add(store, Hypothesis(entry.claim)) if entry.claim else entry.on):
            raise WorkbenchError("--note and --outcome need --on ID.", f"`workbench notebook {store.path}` lists them.")
        hypothesis = notebook.get(store, number)
        if entry.note:
            notebook.edit(store, number, "notes", f"{hypothesis.notes}\n\n{entry.note}".strip())
        if entry.outcome:
            triage.conclude(session, number, hypothesis.outcome, entry.outcome)
    return number

"""What a person writes in a session with no need of an undo, and what is worked out for one that is read-only."""

from typing import Literal

from workbench.core.investigation import Hypothesis
from workbench.session.handle import Session
from workbench.store import modes, notebook


def add_hypothesis(session: Session, hypothesis: Hypothesis) -> int:
    return notebook.add(session.store, hypothesis)


def edit_hypothesis(session: Session, number: int, field: Literal["claim", "expectation", "notes"], text: str) -> None:
    notebook.edit(session.store, number, field, text)


def note_mode(session: Session, number: int, text: str) -> None:
    modes.annotate(session.store, number, "note", text)


def in_memory(session: Session, what: Literal["modes", "boxes"]) -> Session:
    """A copy of a read-only session, itself read-only, with its modes or its boxes up to date."""
    if what == "modes":
        from workbench.findings.upkeep import up_to_date

        copy = up_to_date(session.store.twin())
    else:
        from workbench.findings.boxes import building

        copy = building.in_memory(session.store.in_memory_copy())
    copy.read_only = True
    return Session(copy)

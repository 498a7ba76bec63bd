"""Lists, checks, previews and edits families."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from workbench.app.handle import OpenSession
from workbench.core.errors import WorkbenchError
from workbench.core.records import Case
from workbench.families import draws, family_files
from workbench.families.family import LEVELS, Family, Range
from workbench.findings import families
from workbench.store.file import Store


@dataclass(frozen=True)
class FamilyPreview:
    family: Family
    names: Sequence[str]  # those that rules may use
    hardest: Mapping[str, Range]  # the ranges that a search may raise, at their highest
    cases: Sequence[Case]
    prerequisites: Sequence[Case]  # of the last of the cases


def named(names: Sequence[str]) -> list[Family]:
    """The families of these files, sessions, topics and built-in names, each checked. By default, the built-in."""
    found = (
        families.checked(name for name in names if not name.endswith(".db")) if names else list(family_files.built_in())
    )
    for name in (name for name in names if name.endswith(".db")):
        with Store.open(Path(name), read_only=True) as store:
            found += families.declared(store).values()
    return found


def preview(family: Family, count: int) -> FamilyPreview:
    """Some of a family's cases, once it has been shown to work at its highest difficulty too."""
    hardest = family.escalated(LEVELS)
    if family.difficulty:
        try:
            draws.try_out(hardest)
        except draws.FamilyError as error:
            raise WorkbenchError(error.cause, "It does so only at its highest difficulty: check `up_to`.") from None
    stored = set(family.names).intersection(*(case.values for case in draws.try_out(family))) - family.opaque
    cases = draws.draw_evenly([family], count, seed=0)
    needs = [case for case, _ in draws.prerequisite_cases(family, cases[-1].values)] if cases else []
    return FamilyPreview(family, [name for name in family.names if name in stored], hardest.difficulty, cases, needs)


def edit(session: OpenSession, toml: str) -> Family:
    """Checks a family's new text, and stores it."""
    return families.edit(session.store, toml)

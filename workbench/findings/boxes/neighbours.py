"""The cases that are more general than a given one, and those that are more specific."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from workbench.core.records import Case, Result
from workbench.findings.boxes import storage
from workbench.store import modes
from workbench.store.cases import results
from workbench.store.file import Store

_SHOWN = 20
Relation = Literal["more general", "more specific"]
_RELATIONS: tuple[Relation, ...] = ("more general", "more specific")


@dataclass(frozen=True)
class Neighbour:
    relation: Relation
    entailment: float  # how far the more specific of the two is a special case of the other
    result: Result


def of_case(store: Store, case: Case) -> list[Neighbour] | None:
    """The case's answered neighbours, or None until the data set's boxes have been made."""
    answered = [each for each in results.first_results(store, case.source) if each.case.id != case.id]
    if case.family:
        return _by_rules(store, case, answered)
    # An edited or reworded case has no box of its own, and stands where its parent does.
    origin = (case.parent and results.case(store, case.parent)) or case
    if origin.source != case.source:
        return of_case(store, origin)
    parents = {each.id for each in storage.parents(store, case.source)} - {origin.id}
    others = [each for each in answered if each.case.id in parents]
    if not (boxes := storage.boxes(store, [*(each.case.prompt for each in others), origin.prompt])):
        return None
    sides = zip(_RELATIONS, boxes.neighbours(len(others), _SHOWN), strict=True)
    return [Neighbour(relation, degree, others[at]) for relation, found in sides for at, degree in found]


def _by_rules(store: Store, case: Case, others: Sequence[Result]) -> list[Neighbour]:
    """The neighbours of a family's case, which is the more specific for each further rule that it meets."""
    ruled = [mode for mode in storage.ruled(store, case.source) if not mode.boundary.is_whole]
    members = {mode.id: set(modes.case_ids(store, mode.id)) for mode in ruled}
    met = {
        each.id: {mode for mode, ids in members.items() if each.id in ids} for each in (case, *(r.case for r in others))
    }

    def distance(other: Result) -> tuple[int, int]:
        changed = sum(other.case.values.get(name) != value for name, value in case.values.items())
        return len(met[other.case.id] ^ met[case.id]), changed

    nearest = sorted(others, key=distance)
    general = [Neighbour("more general", 1, each) for each in nearest if met[each.case.id] < met[case.id]]
    specific = [Neighbour("more specific", 1, each) for each in nearest if met[each.case.id] > met[case.id]]
    return general[:_SHOWN] + specific[:_SHOWN]

"""The boundaries to compare: each side's modes, matched by the cases that they cover."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from workbench.cases import rules
from workbench.cases.features import rule_values
from workbench.core.investigation import Mode
from workbench.core.records import Values
from workbench.diff.cases import Shared
from workbench.store import modes, results

AS_A_WHOLE = " as a whole"
_SAME = 0.5  # two modes are one when each holds this share of the cases that tested the other


@dataclass(frozen=True)
class Boundary:
    mode: Mode
    inside: frozenset[str]  # the cases of either side that it holds
    fair: frozenset[str]  # those of them that played no part in finding it
    ids: tuple[int | None, int | None] = (None, None)  # of the confirmed mode on each side
    note: str = ""


class Ground:
    """Both sides' cases, for laying one side's boundary over the other's."""

    def __init__(self, shared: Shared) -> None:
        self.sides = shared.a, shared.b
        # A data set may go by another name on the other side.
        self._names = {(shared.a.outcomes[each].source, shared.b.outcomes[each].source) for each in shared.verdicts}
        self.values = cache(self._values)

    def sources(self, source: str) -> set[str]:
        return {source, *(name for pair in self._names if source in pair for name in pair)}

    def _values(self, source: str) -> dict[str, Values]:
        cases = {
            case.id: case
            for side in self.sides
            for name in self.sources(source)
            for case in results.cases(side.store, name)
        }
        return {case_id: rule_values(case) for case_id, case in cases.items()}

    def where(self, source: str, rule: str) -> frozenset[str]:
        rows = self.values(source)
        return frozenset(each for each, held in zip(rows, rules.holds(rule, [*rows.values()]), strict=True) if held)

    def boundary(self, at: int, mode: Mode) -> Boundary:
        store = self.sides[at].store
        inside = self.where(mode.source, mode.rule) if mode.rule else frozenset(modes.case_ids(store, mode.id))
        number = mode.id if mode.status == "confirmed" else None
        fair = inside & set(modes.case_ids(store, mode.id, "inside"))
        return Boundary(mode, inside, fair, (None, number) if at else (number, None))


def matched(ground: Ground) -> list[Boundary]:
    """Every confirmed mode once. A rejected twin on the other side still lends the cases that tested it."""
    before, after = (
        [ground.boundary(at, mode) for mode in side.modes if mode.status == "confirmed" or mode.inside.total]
        for at, side in enumerate(ground.sides)
    )
    found, shared = [], ground.sides[0].outcomes.keys() & ground.sides[1].outcomes.keys()
    for first in before:
        second = _twin(first, after, shared)
        if second:
            after.remove(second)
            inside = first.inside & second.inside
            mode = first.mode if first.ids[0] else second.mode
            first = Boundary(mode, inside, (first.fair | second.fair) & inside, (first.ids[0], second.ids[1]))
        found.append(first)
    return [each for each in (*found, *after) if any(each.ids)]


def _twin(first: Boundary, others: Iterable[Boundary], shared: set[str]) -> Boundary | None:
    def held(one: Boundary, other: Boundary) -> float:
        # A boundary with no rule says nothing about cases that its own session lacks.
        cases = (one.fair or one.inside) if other.mode.rule else one.inside & shared
        return len(cases & other.inside) / max(1, len(cases))

    scored = [
        (min(held(first, each), held(each, first)), each) for each in others if each.mode.counts == first.mode.counts
    ]
    score, best = max(scored, key=lambda each: each[0], default=(0, None))
    return best if score >= _SAME else None


def whole_sources(shared: Shared) -> list[Boundary]:
    """Each family or data set as a boundary, since one can get worse while another hides it in the total."""
    by_source: dict[tuple[str, str | None], list[str]] = {}
    for case_id in shared.verdicts:
        outcome = shared.b.outcomes[case_id]
        by_source.setdefault((outcome.source, outcome.family), []).append(case_id)
    wholes = (
        Boundary(Mode(source, family, "True", heading=f"{source}{AS_A_WHOLE}"), frozenset(ids), frozenset(ids))
        for (source, family), ids in by_source.items()
    )
    return list(wholes) if len(by_source) > 1 else []

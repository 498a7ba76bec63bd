"""Lays each side's modes over the cases of both, and matches those that cover the same cases."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from workbench.core.records import Case
from workbench.diff.cases import Shared
from workbench.modes.mode import Mode
from workbench.store import modes, results

_SAME = 0.5  # two modes are one when each holds this share of the cases that tested the other


@dataclass(frozen=True)
class Overlay:
    """A mode, with the cases of either side that lie inside it."""

    mode: Mode
    inside: frozenset[str]
    fair: frozenset[str]  # those that played no part in finding it
    ids: tuple[int | None, int | None] = (None, None)  # of the confirmed mode on each side
    note: str = ""
    is_source: bool = False  # it is a whole family or data set, and nobody's finding


class BothSides:
    """The cases of both sides, by source."""

    def __init__(self, shared: Shared) -> None:
        self.sides = shared.a, shared.b
        # A data set may go by another name on the other side.
        self._names = {(shared.a.outcomes[each].source, shared.b.outcomes[each].source) for each in shared.verdicts}
        self.cases = cache(self._cases)

    def _cases(self, source: str) -> dict[str, Case]:
        names = {source, *(name for pair in self._names if source in pair for name in pair)}
        return {case.id: case for side in self.sides for name in names for case in results.cases(side.store, name)}

    def inside(self, mode: Mode) -> frozenset[str]:
        return frozenset(case.id for case in mode.boundary.members([*self.cases(mode.source).values()]))

    def overlay(self, side: int, mode: Mode) -> Overlay:
        inside, number = self.inside(mode), mode.id if mode.status == "confirmed" else None
        fair = inside & set(modes.case_ids(self.sides[side].store, mode.id, "inside"))
        return Overlay(mode, inside, fair, (None, number) if side else (number, None))


def matched(both: BothSides) -> list[Overlay]:
    """Every confirmed mode once. A rejected twin on the other side still lends the cases that tested it."""
    before, after = (
        [both.overlay(at, mode) for mode in side.modes if mode.status == "confirmed" or mode.inside.total]
        for at, side in enumerate(both.sides)
    )
    found, shared = [], both.sides[0].outcomes.keys() & both.sides[1].outcomes.keys()
    for first in before:
        if second := _twin(first, after, shared):
            after.remove(second)
            inside = first.inside & second.inside
            mode = first.mode if first.ids[0] else second.mode
            first = Overlay(mode, inside, (first.fair | second.fair) & inside, (first.ids[0], second.ids[1]))
        found.append(first)
    return [each for each in (*found, *after) if any(each.ids)]


def _twin(first: Overlay, others: Iterable[Overlay], shared: set[str]) -> Overlay | None:
    def share_within(one: Overlay, other: Overlay) -> float:
        # A topic says nothing about cases that its own session lacks.
        cases = one.inside & shared if other.mode.boundary.is_topic else one.fair or one.inside
        return len(cases & other.inside) / max(1, len(cases))

    alike = [each for each in others if each.mode.counts == first.mode.counts]
    scored = [(min(share_within(first, each), share_within(each, first)), each) for each in alike]
    score, best = max(scored, key=lambda each: each[0], default=(0, None))
    return best if score >= _SAME else None


def whole_sources(shared: Shared) -> list[Overlay]:
    """Each family or data set as an overlay, since one can get worse while another hides it in the total."""
    by_source: dict[tuple[str, str | None], list[str]] = {}
    for case_id in shared.verdicts:
        outcome = shared.b.outcomes[case_id]
        by_source.setdefault((outcome.source, outcome.family), []).append(case_id)
    wholes = (
        Overlay(Mode(source, family, heading=f"{source} as a whole"), frozenset(ids), frozenset(ids), is_source=True)
        for (source, family), ids in by_source.items()
    )
    return list(wholes) if len(by_source) > 1 else []

"""A trial: a mode whose boundary is frozen, with the cases that will decide it."""

from __future__ import annotations

import math
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass

from workbench.core.records import Case, Result
from workbench.core.statistics import groups
from workbench.core.statistics.stats import Rate
from workbench.modes.mode import Basis, Mode, hit

FEWEST = 8  # with fewer cases on a side, even a clear mode would often be rejected
FEWEST_GROUPS = FEWEST // 2  # with fewer on a side, nothing is decided
_AMPLE = 2_500  # groups outside a mode; more would add little, unless it has half as many cases inside
_NONE_INSIDE = {
    Basis.NEW_CASES: "Every case inside it has been asked, so none is left to test it on.",
    Basis.HELD_OUT: "No held-out case lies inside it yet. `probe` asks some.",
}
_NO_REPLY = "No held-out reply is like this."


@dataclass(frozen=True)
class Trial:
    """A mode with the cases that will decide it. They are fixed before any is asked."""

    mode: Mode
    inside: Sequence[Case] = ()
    outside: Sequence[Case] = ()

    @classmethod
    def on(
        cls,
        mode: Mode,
        cases: Sequence[Case],
        basis: Basis,
        answered: Container[str] = (),
        most: float = math.inf,
        replies: Iterable[Result] = (),
    ) -> Trial:
        """The trial on these cases.

        Every `answered` case serves. At most `most` others join on each side, each from a group that is new to that
        side. Of a case and its variants only one serves: if they lie on both sides, the side with fewer cases gets it.
        """
        variants: dict[str, dict[bool, Case]] = {}
        for case, is_inside in zip(cases, mode.boundary.contains(cases, replies), strict=True):
            variants.setdefault(case.original, {}).setdefault(is_inside, case)
        sides: dict[bool, list[Case]] = {True: [], False: []}
        room, met = {True: most, False: most}, set[tuple[bool, str]]()

        def is_open(side: bool, case: Case) -> bool:
            return case.id in answered or (room[side] > 0 and (side, case.group) not in met)

        for first in variants.values():
            if open_sides := [side for side, case in first.items() if is_open(side, case)]:
                side = min(open_sides, key=lambda side: (len(sides[side]), not side))
                sides[side].append(first[side])
                room[side] -= first[side].id not in answered
                met.add((side, first[side].group))
        if mode.boundary.is_matched_by_length:
            from workbench.modes.groups import like_length

            sides[True], sides[False] = like_length.matched(sides[True], sides[False])
        else:
            sides[False] = _first_groups(sides[False], max(_AMPLE, 2 * len(sides[True])))
        why = "" if sides[True] else _NO_REPLY if mode.boundary.needs_reply else _NONE_INSIDE[basis]
        return cls(mode.with_test(basis=basis, why=why, looks=1), sides[True], sides[False])

    def rates(self, answered: Mapping[str, Result]) -> list[Rate]:
        """The rates of failure inside and outside, among those of its cases that are `answered`."""

        def shapes(cases: Sequence[Case]) -> groups.Shapes:
            found = (answered[case.id] for case in cases if case.id in answered)
            hits = ((each.case.leader or each.case.id, hit(each, self.mode.counts)) for each in found)
            return groups.shapes_of((group, is_hit) for group, is_hit in hits if is_hit is not None)

        return groups.rates(shapes(self.inside), shapes(self.outside))

    @property
    def cases(self) -> list[Case]:
        return [*self.inside, *self.outside]


def _first_groups(cases: list[Case], count: int) -> list[Case]:
    """The cases of some groups, taken by their ids, which are hashes."""
    if len(cases) <= count:
        return cases
    kept = set(sorted({case.group for case in cases})[:count])
    return [case for case in cases if case.group in kept]

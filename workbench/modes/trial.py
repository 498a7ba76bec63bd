"""Tests frozen modes on cases that played no part in finding them."""

from __future__ import annotations

import math
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace

from workbench.core import stats
from workbench.core.records import Case
from workbench.core.settings import LEVEL
from workbench.modes.mode import Basis, Mode

FEWEST = 8  # with fewer cases on a side, even a clear mode would often be rejected
_NONE_INSIDE = {
    Basis.NEW_CASES: "Every case inside it has been asked, so none is left to test it on.",
    Basis.HELD_OUT: "No held-out case lies inside it yet. `probe` asks some.",
}


@dataclass(frozen=True)
class Trial:
    """A mode with the cases that will decide it. They are fixed before any is asked."""

    mode: Mode
    inside: Sequence[Case] = ()
    outside: Sequence[Case] = ()

    @classmethod
    def on(
        cls, mode: Mode, cases: Sequence[Case], basis: Basis, answered: Container[str] = (), most: float = math.inf
    ) -> Trial:
        """The trial on the first of these cases in each group, with at most `most` unanswered ones on a side.

        A group with cases on both sides, as when the rule is about a move, goes to the side that has fewer.
        """
        groups: dict[str, dict[bool, Case]] = {}
        for case, is_inside in zip(cases, mode.boundary.contains(cases), strict=True):
            groups.setdefault(case.group, {}).setdefault(is_inside, case)
        sides: dict[bool, list[Case]] = {True: [], False: []}
        room = {True: most, False: most}
        for first in groups.values():
            if open_sides := [side for side, case in first.items() if case.id in answered or room[side] > 0]:
                side = min(open_sides, key=lambda side: (len(sides[side]), not side))
                sides[side].append(first[side])
                room[side] -= first[side].id not in answered
        why = "" if sides[True] else _NONE_INSIDE[basis]
        return cls(replace(mode, basis=basis, why=why), sides[True], sides[False])

    @property
    def cases(self) -> list[Case]:
        return [*self.inside, *self.outside]


def _p_value(mode: Mode) -> float | None:
    """The p-value of a mode's trial. One that covers its whole family has no outside, and claims that most fail."""
    if not mode.inside.total:
        return None
    return stats.p_above(mode.inside, 0.5) if mode.boundary.is_whole else stats.p_greater(mode.inside, mode.outside)


def decide(modes: Sequence[Mode]) -> list[Mode]:
    """Confirms or rejects every tested mode, with false discoveries controlled over all of them."""
    tested: Mapping[int, float] = {mode.id: p for mode in modes if (p := _p_value(mode)) is not None}
    stands = dict(zip(tested, stats.discoveries(list(tested.values())), strict=True))

    def decided(mode: Mode) -> Mode:
        if mode.id not in tested:
            return replace(mode, status="candidate", p_value=None, why=mode.why or "Not tested yet. `probe` tests it.")
        p = tested[mode.id]
        test = f"p = {p:.2g}, with false discoveries held to {LEVEL:.0%} over {len(tested)} tested"
        if stands[mode.id]:
            return replace(mode, status="confirmed", p_value=p, why=f"It held on {mode.basis}: {test}.")
        if mode.inside.total < FEWEST / 2 or (mode.outside.total < FEWEST / 2 and not mode.boundary.is_whole):
            return replace(mode, status="candidate", p_value=p, why=f"Too few verified {mode.basis} to decide.")
        return replace(mode, status="rejected", p_value=p, why=f"The gap on {mode.basis} could be chance: {test}.")

    return [decided(mode) for mode in modes]

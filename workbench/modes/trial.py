"""Tests frozen modes on cases that played no part in finding them."""

from __future__ import annotations

import math
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from workbench.core import groups, stats
from workbench.core.records import Case, Result
from workbench.core.settings import LEVEL
from workbench.modes.mode import MISS, Basis, Mode

FEWEST = 8  # with fewer cases on a side, even a clear mode would often be rejected
FEWEST_GROUPS = FEWEST // 2  # with fewer on a side, nothing is decided
_AMPLE = 2_500  # groups outside a mode; more would add little, unless it has half as many cases inside
_NONE_INSIDE = {
    Basis.NEW_CASES: "Every case inside it has been asked, so none is left to test it on.",
    Basis.HELD_OUT: "No held-out case lies inside it yet. `probe` asks some.",
}
_NO_REPLY = "No held-out reply is like this."
_IN_DOUBT = "It is not tested while the reading of its data set is in doubt."
_PROMISING = 0.2  # a gap that a thin held-out share cannot refute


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
        """The trial on these cases, with at most `most` unanswered ones on a side, each from a group that is new to it.

        Only the first of a case and its variants serves. If they lie on both sides, the one that has fewer gets it.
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
        if mode.boundary.side == "episode":
            from workbench.modes import like_length

            sides[True], sides[False] = like_length.matched(sides[True], sides[False])
        else:
            sides[False] = _first_groups(sides[False], max(_AMPLE, 2 * len(sides[True])))
        why = "" if sides[True] else _NO_REPLY if mode.boundary.side == "reply" else _NONE_INSIDE[basis]
        return cls(replace(mode, basis=basis, why=why), sides[True], sides[False])

    @property
    def cases(self) -> list[Case]:
        return [*self.inside, *self.outside]


def _first_groups(cases: list[Case], count: int) -> list[Case]:
    """The cases of some groups, taken by their ids, which are hashes."""
    if len(cases) <= count:
        return cases
    kept = set(sorted({case.group for case in cases})[:count])
    return [case for case in cases if case.group in kept]


def _p_value(mode: Mode) -> float | None:
    """The p-value of a mode's trial. One that covers its whole family has no outside, and claims that most fail."""
    if not mode.inside.total or mode.withdrawn:
        return None
    return stats.p_above(mode.inside, 0.5) if mode.boundary.is_whole else stats.p_greater(mode.inside, mode.outside)


def decide(modes: Sequence[Mode], doubted: Container[str] = ()) -> list[Mode]:
    """Confirms or rejects every tested mode, with false discoveries controlled over all those of its side.

    No mode is decided in a data set whose reading is `doubted`.
    """
    trusted = [mode for mode in modes if mode.source not in doubted]
    tested: Mapping[int, float] = {mode.id: p for mode in trusted if (p := _p_value(mode)) is not None}
    # A reply's modes are nearly certain, and would lower the bar for the others if all were tested together.
    of_replies = {mode.id for mode in modes if mode.counts == MISS}
    stands, rivals = dict[int, bool](), dict[int, int]()
    for ids in (tested.keys() & of_replies, tested.keys() - of_replies):
        stands |= dict(zip(ids, stats.discoveries([tested[each] for each in ids]), strict=True))
        rivals |= dict.fromkeys(ids, len(ids))

    def decided(mode: Mode) -> Mode:
        if mode.withdrawn:
            return replace(mode, status="rejected", p_value=None, why=mode.withdrawn)
        if mode.source in doubted:
            return replace(mode, status="candidate", p_value=None, why=_IN_DOUBT)
        if mode.id not in tested:
            why = "" if mode.why == _IN_DOUBT else mode.why
            return replace(mode, status="candidate", p_value=None, why=why or "Not tested yet. `probe` tests it.")
        p = tested[mode.id]
        test = f"p = {p:.2g}, with false discoveries held to {LEVEL:.0%} over {rivals[mode.id]} tested"
        sides = {"inside it": mode.inside} | ({} if mode.boundary.is_whole else {"outside it": mode.outside})
        where, thinnest = min(sides.items(), key=lambda side: side[1].group_count)
        # A few lone cases can show a large gap, but a few groups cannot show how alike their cases are.
        if thinnest.group_count < FEWEST_GROUPS and (thinnest.groups or not stands[mode.id]):
            lack = groups.too_few(thinnest.group_count, FEWEST_GROUPS, where)
            return replace(mode, status="candidate", p_value=p, why=f"Its trial has {lack}.")
        if stands[mode.id]:
            return replace(mode, status="confirmed", p_value=p, why=f"It held on {mode.basis}: {test}.")
        is_thin = mode.basis is Basis.HELD_OUT and thinnest.group_count < 2 * FEWEST
        if is_thin and mode.inside.value >= mode.outside.value + _PROMISING:
            return replace(
                mode, status="candidate", p_value=p, why=f"Too few {mode.basis} are {where} to tell: {test}."
            )
        return replace(mode, status="rejected", p_value=p, why=f"The gap on {mode.basis} could be chance: {test}.")

    return [decided(mode) for mode in modes]

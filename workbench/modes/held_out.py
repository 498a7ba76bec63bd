"""Where no new cases can be drawn, modes are found on one part of the data and tested on the rest."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import replace

from workbench.core.investigation import HELD_OUT, Mode
from workbench.core.records import Case
from workbench.modes.confirm import Trial


def held_out(cases: Iterable[Case]) -> Callable[[Case], bool]:
    """Whether a case is kept for testing. Its seed's hash decides, so a case and its variants stay on one side.

    A larger set holds out a smaller share. A case that helped to find a mode thus never comes to test one.
    """
    seeds = len({case.group for case in cases})
    share = min(0.5, max(0.25, 600 / max(1, seeds)))
    return lambda case: int(case.group[:8], 16) < share * 16**8


def trial(mode: Mode, held: Sequence[Case], inside: Container[str], answered: Container[str], more: int = 0) -> Trial:
    """One held-out case for each seed: all that have a reply, and up to `more` others on each side.

    A seed that has cases on both sides, as it does when the rule is about a move, goes to the side that has fewer.
    """
    by_seed: dict[str, list[Case]] = {}
    for case in sorted(held, key=lambda case: (case.id not in answered, case.move is not None, case.id)):
        by_seed.setdefault(case.group, []).append(case)
    sides: dict[bool, list[Case]] = {True: [], False: []}
    room = {True: more, False: more}
    for cases in by_seed.values():
        best = {case.id in inside: case for case in reversed(cases)}
        open_sides = [side for side, case in best.items() if case.id in answered or room[side] > 0]
        if open_sides:
            side = min(open_sides, key=lambda side: (len(sides[side]), not side))
            sides[side].append(best[side])
            room[side] -= best[side].id not in answered
    why = "" if sides[True] else "No held-out case lies inside it yet. `probe` asks some."
    return Trial(replace(mode, basis=HELD_OUT, why=why), sides[True], sides[False])

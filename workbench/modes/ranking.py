"""One mode for one cause: counts each failure once, and finds the modes that sharper ones account for."""

from collections.abc import Mapping, Sequence

import numpy as np

from workbench.core import groups, stats
from workbench.core.records import Result
from workbench.core.settings import LEVEL
from workbench.modes.grid import Floats, Mask
from workbench.modes.mode import Mode, hit

_SHARED = 0.25  # of a mode's failures that sharper modes must hold before it has to show a gap without them


def excesses(rows: Mapping[int, tuple[Mask, Floats]]) -> dict[int, float]:
    """Each mode's failures beyond the rate outside it, among the rows that modes with more have left.

    A mode comes with the rows inside it, and each row's chance of failing, which is NaN where that is unknown.
    """
    found: dict[int, float] = {}
    left: Mask | bool = True

    def excess(number: int) -> float:
        inside, failing = rows[number]
        here, there = (failing[side & left & ~np.isnan(failing)] for side in (inside, ~inside))
        return float(here.sum() - len(here) * (there.mean() if len(there) else 0))

    while rest := [number for number in rows if number not in found]:
        best = max(rest, key=excess)
        found[best] = max(0.0, excess(best))
        left = left & ~rows[best][0]
    return found


def absorber(mode: Mode, inside: Sequence[Result], outside: Sequence[Result], others: Sequence[Mode]) -> Mode | None:
    """The sharper mode that accounts for this one: without the sharper ones' cases, its trial shows no gap."""
    sharper = [each for each in others if each.counts == mode.counts and each.inside.value > mode.inside.value]
    results = [*inside, *outside]
    if not sharper or not outside:
        return None
    held = np.array([each.boundary.contains([result.case for result in results], results) for each in sharper])
    hits = [hit(result, mode.counts) for result in results]
    failures = np.flatnonzero([bool(each) for each in hits[: len(inside)]])
    if not len(failures) or held[:, failures].any(axis=0).mean() < _SHARED:
        return None
    rest = [at for at in np.flatnonzero(~held.any(axis=0)) if hits[at] is not None]
    sides = (
        [(results[at].case.group, bool(hits[at])) for at in rest if (at < len(inside)) == side]
        for side in (True, False)
    )
    if stats.p_greater(*groups.rates(*map(groups.shapes_of, sides))) <= LEVEL / 5:
        return None
    return sharper[int(held[:, failures].sum(axis=1).argmax())]

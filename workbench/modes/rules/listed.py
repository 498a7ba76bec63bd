"""The claims that can be listed before any verdict is seen: each value of each column. They are tested on every row."""

from collections import Counter
from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.core.records import Result, Values, is_number
from workbench.core.settings import LEVEL
from workbench.core.statistics import groups, stats
from workbench.core.statistics.stats import Rate
from workbench.modes import features
from workbench.modes.mode import Counts, hit
from workbench.modes.rules import of_values
from workbench.modes.rules.drawn.grid import Mask

_MOST_NUMBERS = 12  # a column of more different numbers measures something, and is left to the search for thresholds
_LEAST_ODDS_RATIO = 1.5  # a large log proves gaps that are too small to act on
_MOST = 8  # from one data set


class Listed(NamedTuple):
    """A value that fails more than the rest."""

    rule: str
    inside: Rate
    outside: Rate
    looks: float  # what its p-value must be multiplied by


def claims(rows: Sequence[Values], columns: Sequence[str]) -> dict[str, Mask]:
    """A rule for each value of each column that enough rows have, with those rows."""
    found = {}
    for name in columns:
        values = [row.get(name) for row in rows]
        if len({each for each in values if is_number(each)}) > _MOST_NUMBERS:
            continue
        for condition, places in of_values.of_categories(name, values, cost=0):
            if len(places) < len(rows):
                found[condition.expression] = np.isin(np.arange(len(rows)), places)
    return found


def weak(results: Sequence[Result], columns: Sequence[str], counts: Counts, explained: Mask) -> list[Listed]:
    """The values that fail more, with false discoveries controlled over all that could be listed. Clearest first.

    One is left out if it shows no gap without the `explained` results, or without those of the values before it.
    """
    is_judged = np.array([hit(result, counts) is not None and not result.case.parent for result in results])
    judged, left = list(compress(results, is_judged)), ~explained[is_judged]
    failed = np.array([hit(result, counts) for result in judged], dtype=bool)
    group = np.unique([result.case.group for result in judged], return_inverse=True)[1]

    def rates(inside: Mask, among: Mask | bool = True) -> list[Rate]:
        return groups.rates(*(_shapes(group[side & among], failed[side & among]) for side in (inside, ~inside)))

    every = claims(features.rows([result.case for result in judged], ()), columns)
    measured = {rule: rates(rows) for rule, rows in every.items() if _is_clear(failed[rows], failed[~rows])}
    p_values = {rule: stats.p_greater(*sides) for rule, sides in measured.items()}
    cut = stats.cut_off([p_values.get(rule, 1.0) for rule in every])
    standing = sorted((rule for rule, p in p_values.items() if p <= cut), key=p_values.__getitem__)
    found: list[Listed] = []
    for rule in standing:
        if len(found) < _MOST and stats.p_greater(*rates(every[rule], left)) <= LEVEL / 5:
            inside, outside = measured[rule]
            found.append(Listed(rule, inside, outside, len(every) / len(standing)))
            left = left & ~every[rule]
    return found


def _is_clear(inside: Mask, outside: Mask) -> bool:
    """Whether the odds of failing are enough higher inside to be worth a mode."""
    return bool(inside.sum() * (~outside).sum() >= _LEAST_ODDS_RATIO * (~inside).sum() * outside.sum())


def _shapes(group: NDArray[np.intp], failed: Mask) -> groups.Shapes:
    sizes = np.bincount(group)
    hits = np.bincount(group, failed).astype(int)
    return Counter(zip(hits[sizes > 0].tolist(), sizes[sizes > 0].tolist(), strict=True))

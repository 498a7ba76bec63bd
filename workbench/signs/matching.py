"""Matches each failure with a pass like it, so that a sign cannot win by telling hard cases from easy ones."""

from collections.abc import Sequence
from itertools import islice
from random import Random

from workbench.core.records import Result
from workbench.core.text import jaccard

_CONSIDERED = 300


def matched(failures: Sequence[Result], passes: Sequence[Result], count: int, seed: int) -> list[tuple[Result, Result]]:
    """Failures, each with the pass from its own source that is nearest to it in length and wording.

    The cases of a group are not independent, so no group serves in two pairs.
    """
    rng = Random(seed)
    free: dict[str, list[Result]] = {}
    for result in rng.sample(list(passes), len(passes)):
        free.setdefault(result.case.source, []).append(result)
    pairs: list[tuple[Result, Result]] = []
    used: set[str] = set()
    for failure in rng.sample(list(failures), len(failures)):
        if len(pairs) == count:
            break
        unused = (each for each in free.get(failure.case.source, ()) if each.case.group not in used)
        if failure.case.group not in used and (others := list(islice(unused, _CONSIDERED))):
            nearest = min(others, key=lambda other: _distance(failure.case.text, other.case.text))
            pairs.append((failure, nearest))
            used |= {failure.case.group, nearest.case.group}
    return pairs


def _distance(first: str, second: str) -> float:
    return 4 * abs(len(first) - len(second)) / max(1, len(first), len(second)) - jaccard(first[:1000], second[:1000])

"""Matches each failure with a pass like it, so that a sign cannot win by telling hard cases from easy ones."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random

from workbench.core.records import Result
from workbench.core.text import jaccard

_CONSIDERED = 300


def matched(failures: Sequence[Result], passes: Sequence[Result], count: int, seed: int) -> list[tuple[Result, Result]]:
    """The pass is from the failure's own source, and nearest to it in length and wording. None is used twice."""
    rng = Random(seed)
    free: dict[str, list[Result]] = {}
    for result in rng.sample(list(passes), len(passes)):
        free.setdefault(result.case.source, []).append(result)
    pairs = []
    for failure in rng.sample(list(failures), len(failures)):
        if len(pairs) < count and (others := free.get(failure.case.source)):
            at = min(
                range(min(_CONSIDERED, len(others))), key=lambda at: _distance(failure.case.text, others[at].case.text)
            )
            pairs.append((failure, others.pop(at)))
    return pairs


def _distance(first: str, second: str) -> float:
    return 4 * abs(len(first) - len(second)) / max(1, len(first), len(second)) - jaccard(first[:1000], second[:1000])

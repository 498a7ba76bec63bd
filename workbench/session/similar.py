"""The cases most like a given one. It needs no encoder, so it answers at once."""

from __future__ import annotations

import heapq
import itertools
import math
from collections import Counter

from workbench.core.records import Result
from workbench.core.text import words
from workbench.store import results
from workbench.store.file import Store

_SHOWN = 50
_COMPARED = 20_000


def most_like(store: Store, wanted: Result) -> list[int]:
    """Within a family, by the distance between values; in a data set, by shared rare words. A shared symptom helps."""
    others = list(itertools.islice(results.first_results(store, wanted.case.source), _COMPARED))
    vocabulary = {other.case.id: set(words(other.case.prompt[:2000])) for other in (wanted, *others)}
    spread = Counter(word for each in vocabulary.values() for word in each)

    def closeness(first: object, second: object) -> float:
        if isinstance(first, int | float) and isinstance(second, int | float) and first != second:
            return 1 - abs(first - second) / (abs(first) + abs(second))
        return float(first == second)

    def weight(found: set[str]) -> float:
        return sum(math.log(1 + len(vocabulary) / spread[word]) for word in found)

    def likeness(other: Result) -> float:
        mine, theirs = vocabulary[wanted.case.id], vocabulary[other.case.id]
        if wanted.case.family:
            alike = sum(closeness(v, other.case.values.get(k)) for k, v in wanted.case.values.items()) / len(
                wanted.case.values
            )
        else:
            alike = weight(mine & theirs) / max(1e-9, weight(mine | theirs))
        return alike * (1.1 if other.checked.symptom == wanted.checked.symptom else 1)

    return [results.seq_of(store, each.case.id) or 0 for each in heapq.nlargest(_SHOWN, others, key=likeness)]

"""Samples that are the same on every run."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TypeVar

T = TypeVar("T")
_GOLDEN = (5**0.5 - 1) / 2


def evenly(items: Sequence[T], most: int) -> Sequence[T]:
    """At most this many, in order, from all over. The steps vary, so rows that take turns are all met."""
    if len(items) <= most:
        return items
    starts = [at * len(items) // most for at in range(most + 1)]
    return [items[start + int(at * _GOLDEN % 1 * (end - start))] for at, (start, end) in enumerate(pairwise(starts))]

"""Puts cases in an order in which neighbours are alike, and cuts that order into strata."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from workbench.assess.curves import Floats
from workbench.modes.topics import lexical, weakness

Indices = NDArray[np.intp]
_SHAPE_WEIGHT = 0.45  # of length and of the count of numbers, against a topic's unit vector
_LEVELS = 9


@lru_cache(maxsize=2)
def text_features(prompts: tuple[str, ...]) -> Floats:
    """Returns a row for each prompt: its topic, its length and its count of numbers."""
    from sklearn.preprocessing import scale

    shape = _SHAPE_WEIGHT * scale(np.log1p([[len(each), lexical.without_values(each).count("0")] for each in prompts]))
    words = lexical.vectors(prompts)
    return np.hstack([weakness.smoothed(words) if words.shape[1] > 1 else words, shape])


def ordered(points: Floats) -> Indices:
    """Halves the points again and again along their direction of greatest spread."""

    def split(rows: Indices, levels: int) -> list[Indices]:
        if len(rows) <= 2 or not levels:
            return [rows]
        centred = points[rows] - points[rows].mean(axis=0)
        direction = np.linalg.eigh(centred.T @ centred)[1][:, -1]
        rows = rows[np.argsort(centred @ direction * np.copysign(1, direction.sum()), kind="stable")]
        return [part for half in np.array_split(rows, 2) for part in split(half, levels - 1)]

    return np.concatenate(split(np.arange(len(points)), _LEVELS))


def edges(mass: Floats, count: int) -> Indices:
    """Where each of `count` strata starts, and where the last ends. They hold equal mass, and none is empty."""
    total, steps = np.cumsum(mass), np.arange(count + 1)
    cuts = np.searchsorted(total - mass / 2, total[-1] * steps / count)
    return np.minimum(np.maximum.accumulate(cuts - steps), len(mass) - count) + steps

"""Folds for cross-validation, which keep each group together."""

from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray


def folds(groups: Sequence[Hashable], count: int, rng: np.random.Generator) -> list[NDArray[np.bool_]]:
    """For each fold, which of the cases it holds. Empty if one fold would hold them all."""
    place = {group: at for at, group in enumerate(dict.fromkeys(groups))}
    fold = (rng.permutation(len(place)) % count)[[place[group] for group in groups]]
    return [fold == each for each in range(min(count, len(place)))] if len(place) > 1 else []

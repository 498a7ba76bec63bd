"""Clusters failures by what was asked together with what went wrong."""

import math
import warnings
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from workbench.modes.rules.drawn.grid import Codes, Floats, Grid, Scale

Indices = NDArray[np.intp]
_SYMPTOM_SHARE = 0.3
_DIMENSIONS = 32
_MOST_FITTED = 10_000


def coordinates(grid: Grid, codes: Codes) -> Floats:
    """A family's cases as vectors of their scaled values. A sentence encoder would see only their shared template."""
    columns = [
        row[:, None] / (axis.bins - 1) if isinstance(axis, Scale) else np.eye(axis.bins)[row] * axis.weight / 3
        for axis, row in zip(grid.axes, codes, strict=False)
    ]
    return np.hstack([np.zeros((codes.shape[1], 1)), *columns])


def with_symptoms(vectors: NDArray[np.floating], symptoms: Sequence[str]) -> Floats:
    """The vectors with a column for each symptom, so that failures cluster by what went wrong too."""
    kinds, codes = np.unique(symptoms, return_inverse=True)
    spread = math.sqrt(float(vectors.var(axis=0).sum())) or 1.0
    return np.hstack(
        [math.sqrt(1 - _SYMPTOM_SHARE) * vectors / spread, math.sqrt(_SYMPTOM_SHARE) * np.eye(len(kinds))[codes]]
    )


def cluster(vectors: Floats, smallest: int = 3) -> list[Indices]:
    """The members of each cluster, most central first, and the largest cluster first. Noise is left out."""
    if len(vectors) < 2 * smallest:
        return []
    from hdbscan import HDBSCAN

    step = math.ceil(len(vectors) / _MOST_FITTED)
    centred = vectors - vectors.mean(axis=0)
    if centred.shape[1] > _DIMENSIONS:
        centred = centred @ np.linalg.svd(centred[::step], full_matrices=False)[2][:_DIMENSIONS].T
    fitted = centred[::step]
    with warnings.catch_warnings(action="ignore"):
        finder = HDBSCAN(max(smallest, len(fitted) // 100), min_samples=2, core_dist_n_jobs=1)
        labels = finder.fit_predict(fitted)
    if step > 1:
        from sklearn.neighbors import KNeighborsClassifier

        labels = KNeighborsClassifier(1).fit(fitted, labels).predict(centred)
    groups = [np.flatnonzero(labels == label) for label in range(labels.max() + 1)]
    return sorted((group[by_centrality(centred[group])] for group in groups), key=len, reverse=True)


def by_centrality(vectors: NDArray[np.floating]) -> Indices:
    return np.argsort(np.linalg.norm(vectors - vectors.mean(axis=0), axis=1), kind="stable")


def medoids(vectors: NDArray[np.floating], count: int) -> list[int]:
    """The most central row of each of `count` groups that cover all the rows."""
    from sklearn.cluster import KMeans

    with warnings.catch_warnings(action="ignore"):
        return sorted(set(KMeans(count, random_state=0).fit_transform(vectors).argmin(axis=0).tolist()))

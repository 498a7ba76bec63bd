"""Puts cases in an order in which neighbours are alike, and cuts that order into strata."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from workbench.assess.curves import Floats

Indices = NDArray[np.intp]
_TOPICS = 48
_SHAPE_WEIGHT = 0.45  # of length and of the count of numbers, against a topic's unit vector
_LEVELS = 9
_READ = 2_000


def text_features(prompts: Sequence[str]) -> Floats:
    """Topic by latent semantic analysis, which needs no download, beside length and the count of numbers."""
    from sklearn.decomposition import TruncatedSVD
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.preprocessing import normalize, scale

    from workbench.modes.topics import smoothed

    # The leading digit gives even a blank prompt a token.
    texts = [re.sub(r"\d+", "0", f"0 {prompt[:_READ]}") for prompt in prompts]
    shape = _SHAPE_WEIGHT * scale(
        np.log1p([[len(p), text.count("0") - 1] for p, text in zip(prompts, texts, strict=True)])
    )
    counts = TfidfVectorizer(sublinear_tf=True, min_df=min(2, len(texts)), token_pattern=r"\w+|[^\w\s]").fit_transform(
        texts
    )
    if min(counts.shape) < 4:
        return np.asarray(shape, dtype=float)
    with np.errstate(invalid="ignore", divide="ignore"):
        topics = TruncatedSVD(min(_TOPICS, min(counts.shape) - 1), random_state=0).fit_transform(counts)
    return np.hstack([smoothed(normalize(topics).astype(np.float32)), shape])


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
    found: Indices = np.minimum(np.maximum.accumulate(cuts - steps), len(mass) - count) + steps
    return found

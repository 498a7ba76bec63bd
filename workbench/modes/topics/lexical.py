"""Vectors from the words that prompts share (latent semantic analysis): rougher than an encoder's, with no download."""

import re
from collections.abc import Sequence

import numpy as np

from workbench.modes.topics.weakness import Vectors

_DIMENSIONS = 48
_READ = 2_000


def without_values(prompt: str) -> str:
    """The prompt's start, with each number as a 0."""
    return re.sub(r"\d+", "0", prompt[:_READ])


def vectors(prompts: Sequence[str]) -> Vectors:
    """A unit vector for each prompt. They mean something only beside each other."""
    from sklearn.decomposition import TruncatedSVD
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.preprocessing import normalize

    counter = TfidfVectorizer(sublinear_tf=True, min_df=min(2, len(prompts)), token_pattern=r"\w+|[^\w\s]")
    # The leading digit gives even a blank prompt a token.
    counts = counter.fit_transform([f"0 {without_values(prompt)}" for prompt in prompts])
    if min(counts.shape) < 4:
        return np.ones((len(prompts), 1), dtype=np.float32)
    with np.errstate(invalid="ignore", divide="ignore"):
        reduced = TruncatedSVD(min(_DIMENSIONS, min(counts.shape) - 1), random_state=0).fit_transform(counts)
    return np.asarray(normalize(reduced), dtype=np.float32)

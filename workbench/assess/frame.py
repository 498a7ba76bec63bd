"""What is known about all the cases before any is asked: their order, and what earlier models made of them."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax

from workbench.assess import curves, strata
from workbench.assess.curves import ABILITIES, Floats
from workbench.assess.strata import Indices
from workbench.core.errors import WorkbenchError

_RICH = 5  # with fewer earlier models, the history sorts cases by difficulty but cannot be leaned on


@dataclass(frozen=True, eq=False)
class Frame:
    order: Indices  # every array below is in this order
    curves: Floats | None = None
    centre: float = 0.0  # the earlier models' mean ability
    is_rich: bool = False

    @cached_property
    def means(self) -> Floats:
        """The whole score at each ability."""
        assert self.curves is not None
        return np.asarray(self.curves.mean(axis=0))

    @cached_property
    def slopes(self) -> Floats:
        """How much each case's chance rises with the whole score."""
        assert self.curves is not None
        return np.gradient(self.curves, axis=1) / np.gradient(self.means)

    @cached_property
    def worth(self) -> Floats:
        """How densely to sample each case at each ability: by its entropy, and by how much it says of the whole."""
        assert self.curves is not None
        variance = self.curves * (1 - self.curves)
        telling = self.slopes**2 / variance
        worth: Floats = np.sqrt(variance * (telling / telling.mean(axis=0) + 0.1 if self.is_rich else 1))
        worth /= worth.mean(axis=0)
        return worth

    def belief(self, spread: float) -> Floats:
        """A prior over the target's ability."""
        return np.asarray(softmax(-0.5 * ((ABILITIES - self.centre) / spread) ** 2))


def of(prompts: Sequence[str], history: ArrayLike | None = None, groups: Sequence[str] = ()) -> Frame:
    """Returns the prompts' frame, in which a group's cases stay together so that it gets its share of the probes."""
    scores = None if history is None else _aligned(history, len(prompts))
    return _built(tuple(prompts), b"" if scores is None else scores.tobytes(), tuple(groups))


@lru_cache(maxsize=4)
def _built(prompts: tuple[str, ...], scores: bytes, groups: tuple[str, ...]) -> Frame:
    points = strata.text_features(prompts)
    if not scores:
        return Frame(_grouped(strata.ordered(points), groups))
    history = np.frombuffer(scores).reshape(-1, len(prompts))
    fitted = curves.fit(history)
    # The text only breaks ties, which are many when the history is short or has gaps.
    order = _grouped(strata.ordered(np.hstack([fitted[:, np.abs(ABILITIES) < 1.7][:, ::3], 0.03 * points])), groups)
    rich = np.isfinite(history).sum(axis=0).mean() >= _RICH
    return Frame(order, fitted[order], float(curves.abilities(history).mean()), bool(rich))


def _grouped(order: Indices, groups: Sequence[str]) -> Indices:
    return order[np.argsort(np.array(groups)[order], kind="stable")] if groups else order


def _aligned(history: ArrayLike, count: int) -> Floats | None:
    try:
        scores = np.atleast_2d(np.array(history, dtype=float))
    except (ValueError, TypeError):
        scores = np.empty((0, 0, 0))
    if scores.ndim != 2 or (scores < 0).any() or (scores > 1).any():
        raise WorkbenchError(
            "The history is not a table of scores.",
            "Give a row for each model, with a number from 0 to 1 for each prompt.",
        )
    if scores.shape[1] != count and len(scores) == count:
        warnings.warn("The history has a row for each prompt, so it is read the other way round.", stacklevel=4)
        scores = scores.T
    elif scores.shape[1] != count:
        warnings.warn(
            f"The history has {scores.shape[1]:,} columns for {count:,} prompts; it is used as far as it goes.",
            stacklevel=4,
        )
        scores = np.pad(scores[:, :count], ((0, 0), (0, max(0, count - scores.shape[1]))), constant_values=np.nan)
    elif (gaps := np.isnan(scores).mean()) > 0:
        warnings.warn(f"The history lacks {gaps:.1%} of its scores, and is used where it has them.", stacklevel=4)
    scores = scores[np.isfinite(scores).any(axis=1)]
    return np.ascontiguousarray(scores) if len(scores) else None

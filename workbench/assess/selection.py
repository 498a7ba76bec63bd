"""Chooses a few cases that stand for all of them: one at random from each stratum, with its weight kept."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from workbench.assess import estimator, strata
from workbench.assess import frame as frames
from workbench.assess.curves import Floats
from workbench.assess.frame import Frame
from workbench.assess.strata import Indices
from workbench.core.errors import WorkbenchError
from workbench.core.statistics.stats import Estimate

Outcomes = ArrayLike | Sequence[float | None]
_EXPECTED_SPREAD = 0.8  # of a new target's ability about the earlier models'
_NEIGHBOURHOOD = 0.12  # the share of the order over which a pilot's entropy is smoothed


@dataclass(frozen=True, eq=False)
class Selection:
    """`indices` are the positions of the prompts to ask."""

    _frame: Frame
    _places: Indices  # in the frame's order
    _edges: Indices
    _seed: int

    @property
    def indices(self) -> list[int]:
        return [int(each) for each in self._frame.order[self._places]]

    def estimate(self, outcomes: Outcomes) -> Estimate:
        """The pass rate on all prompts. Give 1 or 0 for each index, or None for one that could not be verified."""
        given = self._checked(outcomes)
        kept = np.flatnonzero(np.isfinite(given))
        kept = kept[np.argsort(self._places[kept])]
        if not len(kept):
            return Estimate(0.0, 0.0, 1.0)
        return estimator.estimate(self._frame, self._places[kept], sizes(self)[kept], given[kept])

    def extended(self, outcomes: Outcomes, n: int, entropies: ArrayLike | None = None) -> Selection:
        """A selection of `n` whose indices begin with these. The rest go where the outcomes so far leave most doubt.

        `entropies` may give, for each index, the entropy of its sampled answers on a scale from 0 to 1.
        """
        mass, wanted = (
            self._doubt(self._checked(outcomes), entropies),
            min(n, len(self._frame.order)) - len(self._places),
        )
        if wanted <= 0:
            return self
        rng = np.random.default_rng([self._seed, n])
        for count in range(len(self._places) + wanted, 0, -1):
            edges = strata.edges(mass, count)
            empty = np.setdiff1d(np.arange(count), np.searchsorted(edges, self._places, "right") - 1)
            if len(empty) <= wanted:
                break
        places = np.r_[self._places, rng.integers(edges[empty], edges[empty + 1])]
        if spare := wanted - len(empty):
            places = np.r_[places, rng.choice(np.setdiff1d(np.arange(len(mass)), places), spare, replace=False)]
        return Selection(self._frame, places, edges, self._seed)

    def _checked(self, outcomes: Outcomes) -> Floats:
        try:
            given = np.array(outcomes, dtype=float)
        except (ValueError, TypeError):
            given = np.empty(0)
        if given.shape != self._places.shape or (given < 0).any() or (given > 1).any():
            raise WorkbenchError(
                f"The outcomes do not fit the {len(self._places):,} chosen prompts.",
                "Give 0 or 1 for each of `indices`, in that order.",
            )
        return given

    def _doubt(self, outcomes: Floats, entropies: ArrayLike | None) -> Floats:
        frame, known = self._frame, np.isfinite(outcomes)
        if frame.curves is not None:
            return frame.worth @ estimator.ability(frame, self._places[known], outcomes[known])
        # A pilot is small, so every neighbourhood is drawn toward the whole by a few imagined cases.
        signal = outcomes if entropies is None else self._checked(entropies)
        known, count = np.isfinite(signal), len(frame.order)
        spots = np.linspace(0, count, 200)
        near = np.exp(-0.5 * ((spots[:, None] - self._places[known]) / (_NEIGHBOURHOOD * count)) ** 2)
        local = (near @ signal[known] + 8 * (signal[known].sum() + 0.5) / (known.sum() + 1)) / (near.sum(axis=1) + 8)
        entropy = local * (1 - local) if entropies is None else local
        return np.asarray(np.interp(np.arange(count), spots, np.sqrt(0.05 + entropy)))


def sizes(chosen: Selection) -> Floats:
    """The number of prompts that each index stands for."""
    stratum = np.searchsorted(chosen._edges, chosen._places, "right") - 1
    return np.diff(chosen._edges)[stratum] / np.bincount(stratum)[stratum]


def from_frame(frame: Frame, n: int, seed: int) -> Selection:
    mass = np.ones(len(frame.order)) if frame.curves is None else frame.worth @ frame.belief(_EXPECTED_SPREAD)
    edges = strata.edges(mass, min(n, len(mass)))
    return Selection(frame, np.random.default_rng(seed).integers(edges[:-1], edges[1:]), edges, seed)


def select(prompts: Sequence[str], n: int, history: ArrayLike | None = None, seed: int = 0) -> Selection:
    """Chooses `n` of the prompts, or all of them if there are no more.

    `history` holds earlier models' scores: a row for each model, a column for each prompt, and NaN or None in gaps.
    """
    if n < 1 or not len(prompts) or isinstance(prompts, str):
        raise WorkbenchError("There is nothing to select.", "Give a list of prompts, and a number from 1 up.")
    return from_frame(frames.of([str(each) for each in prompts], history), n, abs(seed))

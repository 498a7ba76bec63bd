"""The pass rate against one measure of a prompt: a smoothed curve, and a sigmoid with its error."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from workbench.modes.groups.folds import folds

Numbers = NDArray[np.float64]
_POINTS = 41
_FOLDS = 5


@dataclass(frozen=True)
class Curve:
    measure: str
    at: tuple[float, ...]  # evenly spaced over the middle 96% of prompts
    smoothed: tuple[float, ...]
    fitted: tuple[float, ...]
    error: float  # the sigmoid's mean squared error on cases that it was not fitted to
    flat_error: float  # the same for one pass rate that ignores the measure
    gap: float  # the root mean square distance from the sigmoid to the smoothed curve, over the cases

    @property
    def words(self) -> str:
        return {"log-volume": "breadth of the prompt"}.get(self.measure, self.measure)


def _sigmoid(weights: Numbers, x: Numbers) -> Numbers:
    return np.asarray(0.5 + 0.5 * np.tanh((weights[0] + weights[1] * x) / 2))


def _fit(x: Numbers, passed: Numbers) -> Numbers:
    """Newton's method. A slight ridge keeps the fit finite when the measure separates the verdicts."""
    rows, weights = np.stack([np.ones_like(x), x], axis=1), np.zeros(2)
    for _ in range(25):
        chance = _sigmoid(weights, x)
        bend = rows.T @ (rows * (chance * (1 - chance))[:, None]) + 0.1 * np.eye(2)
        weights = weights + np.linalg.solve(bend, rows.T @ (passed - chance) - 0.1 * weights)
    return weights


def curve(measure: str, values: Numbers, passed: Numbers, groups: Sequence[str] = ()) -> Curve:
    low, high = np.quantile(values, [0.02, 0.98])
    at = np.linspace(low, high, _POINTS)
    x, grid = ((each - values.mean()) / max(values.std(), 1e-6) for each in (values, at))
    distance = ((grid[:, None] - x) / (1.06 * len(x) ** -0.2)) ** 2
    near = np.exp(-0.5 * (distance - distance.min(axis=1, keepdims=True)))
    smoothed, fitted = near @ passed / near.sum(axis=1), _sigmoid(_fit(x, passed), grid)
    guesses = np.full((2, len(x)), passed.mean())
    for held in folds(groups or range(len(x)), _FOLDS, np.random.default_rng(0)):
        guesses[0, held], guesses[1, held] = _sigmoid(_fit(x[~held], passed[~held]), x[held]), passed[~held].mean()
    error, flat_error = ((guesses - passed) ** 2).mean(axis=1).tolist()
    gap = float(np.sqrt(np.mean(np.interp(values, at, smoothed - fitted) ** 2)))
    return Curve(measure, tuple(at.tolist()), tuple(smoothed.tolist()), tuple(fitted.tolist()), error, flat_error, gap)

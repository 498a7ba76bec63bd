"""An item-response model: from earlier models' scores, each case's chance of a pass at every ability.

Ability is the logit of a model's score on all cases. A case's curve is its posterior mean over a library of shapes,
whose prior is fitted to all the cases together. That keeps a case which a few models happened to split neatly from
looking sharp.
"""

from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

Floats = NDArray[np.float64]
ABILITIES = np.linspace(-6, 6, 81)
# Each shape has a floor (guessing), a ceiling (slips), a steepness and a difficulty.
_SHAPES = np.array(list(product((0.02, 0.1, 0.25, 0.5), (0.75, 0.98), (1, 2.5, 5), np.linspace(-3, 3, 19))))
_KINSHIP = 0.8  # earlier models are often relatives, so each counts for less than an independent one
_ROUNDS = 10


def abilities(history: Floats) -> Floats:
    return np.asarray(logit(np.clip(np.nanmean(history, axis=1), 0.01, 0.99)))


def _shapes_at(ability: Floats) -> Floats:
    floor, ceiling, steepness, difficulty = _SHAPES.T[:, :, None]
    return np.asarray(floor + (ceiling - floor) * expit(steepness * (ability - difficulty)))


def fit(history: Floats) -> Floats:
    """A row for each case and a column for each of `ABILITIES`. `history` has a row for each model, and NaN in gaps."""
    patterns, which, counts = np.unique(
        np.nan_to_num(history.T, nan=-1), axis=0, return_inverse=True, return_counts=True
    )
    at_models, known = _shapes_at(abilities(history)), patterns >= 0
    fits = (patterns * known) @ np.log(at_models).T + ((1 - patterns) * known) @ np.log(1 - at_models).T
    likelihood = np.exp(_KINSHIP * (fits - fits.max(axis=1, keepdims=True)))
    prior = np.ones(len(_SHAPES))
    for _ in range(_ROUNDS):
        prior *= (counts / (likelihood @ prior)) @ likelihood / counts.sum()
    curves = likelihood @ (prior[:, None] * _shapes_at(ABILITIES)) / (likelihood @ prior)[:, None]
    return _levelled(curves, counts / counts.sum())[which.ravel()]


def _levelled(curves: Floats, shares: Floats) -> Floats:
    """Shifts the curves so that their mean at each ability is the score that it stands for, even beyond the history."""
    odds = logit(curves)
    for _ in range(12):
        odds += ABILITIES - logit(shares @ expit(odds))
    return np.asarray(expit(odds))

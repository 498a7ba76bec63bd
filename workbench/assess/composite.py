"""Weights for the composite, fitted to predict verified correctness and shrunk toward equal ones."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.optimize import nnls

from workbench.assess.curves import Floats
from workbench.core.profile import MEASURES, Weights, as_signal
from workbench.core.statistics import stats
from workbench.modes.groups.folds import folds

_SHRINK = 0.5
_FOLDS, _SHUFFLES = 5, 10
_FEWEST = 5  # of passes, and of failures
_EQUAL = np.full(len(MEASURES), 1 / len(MEASURES))


def _fitted(signals: Floats, correct: Floats) -> Floats:
    found = nnls(signals - signals.mean(axis=0), correct - correct.mean())[0]
    return np.asarray(_SHRINK * _EQUAL + (1 - _SHRINK) * (found / found.sum() if found.sum() else _EQUAL))


def _auroc(scores: Floats, correct: Floats) -> float:
    return stats.auroc(list(scores[correct > 0]), list(scores[correct == 0]))[0].value


def weigh(measures: Sequence[Mapping[str, float]], passed: Sequence[bool], groups: Sequence[str] = ()) -> Weights:
    """Returns fitted weights if they beat equal ones on probes that they were not fitted to, and else equal ones."""
    equal = dict(zip(MEASURES, _EQUAL.tolist(), strict=True))
    if min(sum(passed), len(passed) - sum(passed)) < _FEWEST:
        return Weights(equal)
    signals = np.array([[as_signal(name, each[name]) for name in MEASURES] for each in measures])
    correct, rng, held_out = np.array(passed, dtype=float), np.random.default_rng(0), []
    for _ in range(_SHUFFLES):
        scores = np.zeros(len(correct))
        for held in folds(groups or range(len(correct)), _FOLDS, rng):
            # Centring makes the folds' scores comparable, though each has weights of its own.
            scores[held] = (signals[held] - signals.mean(axis=0)) @ _fitted(signals[~held], correct[~held])
        held_out.append(_auroc(scores, correct))
    adaptive, plain = float(np.mean(held_out)), _auroc(signals @ _EQUAL, correct)
    fitted = dict(zip(MEASURES, _fitted(signals, correct).tolist(), strict=True))
    return Weights(fitted if adaptive > plain else equal, adaptive, plain)

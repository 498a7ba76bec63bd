"""From the outcomes of a stratified sample to the pass rate on all cases, with its interval."""

import math

import numpy as np
from scipy.special import softmax

from workbench.assess.curves import Floats
from workbench.assess.frame import Frame
from workbench.assess.strata import Indices
from workbench.core.statistics import stats
from workbench.core.statistics.stats import Estimate

_CORRECTION = 0.4  # the share of the sample's own correction that is applied while the history fits the target
_MODEL_ERROR = 0.02  # how far the item-response model may be off for a new target, as a standard deviation
_WIDE_PRIOR = 2.0


def ability(frame: Frame, places: Indices, outcomes: Floats) -> Floats:
    """The posterior over the target's ability."""
    assert frame.curves is not None
    chances = frame.curves[places]
    fit = outcomes @ np.log(chances) + (1 - outcomes) @ np.log(1 - chances)
    return np.asarray(softmax(fit + np.log(frame.belief(_WIDE_PRIOR))))


def estimate(frame: Frame, places: Indices, sizes: Floats, outcomes: Floats) -> Estimate:
    """Returns the pass rate on all cases. `places` ascend, and `sizes` gives the cases that each stands for."""
    weights, unseen = sizes / sizes.sum(), 1 - 1 / sizes
    plain = float(weights @ outcomes)
    if not unseen.any():
        return Estimate(plain, plain, plain)
    if np.ptp(outcomes) == 0:
        return stats.wilson(float(outcomes[0]), 1 / float(weights**2 @ unseen))
    if frame.curves is None:
        value, variance = plain, float(weights**2 @ (unseen * _local_variance(outcomes)))
    else:
        value, variance = _by_ability(frame, places, weights, unseen, outcomes)
    value = min(1 - 0.5 / len(frame.order), max(0.5 / len(frame.order), value))
    return stats.wilson(value, value * (1 - value) / max(variance, 1e-12))


def _local_variance(outcomes: Floats) -> Floats:
    """Returns each stratum's variance. It has one draw, so this comes from its neighbours and the whole sample."""
    steps = np.diff(outcomes) ** 2 / 2
    return np.asarray((np.r_[steps[0], steps] + np.r_[steps, steps[-1]]) / 4 + outcomes.var(ddof=1) / 2)


def _by_ability(
    frame: Frame, places: Indices, weights: Floats, unseen: Floats, outcomes: Floats
) -> tuple[float, float]:
    """The model's prediction, plus the weighted mean of its errors on the sample.

    With all of that correction the estimate is unbiased whatever the history. Part of it is left out only while the
    history is rich and foretells the target's outcomes, and the interval then allows for the model's error.
    """
    assert frame.curves is not None
    posterior = ability(frame, places, outcomes)
    chances, slopes = frame.curves[places] @ posterior, frame.slopes[places] @ posterior
    errors, spread = outcomes - chances, chances * (1 - chances)
    noise = (errors**2 + spread) / 2
    correction, unexplored = float(weights @ errors), float(unseen.mean())
    odds = np.log(chances / (1 - chances))
    misfit = max(
        float(-errors @ odds) / math.sqrt(spread @ odds**2 + 1e-9),  # Drasgow's person-fit statistic
        abs(correction) / math.sqrt(weights**2 @ noise) * 1.5,
    )
    doubt = max((misfit - 1.5) / 1.5, 1 - unexplored)
    share = min(1, _CORRECTION + (1 - _CORRECTION) * max(0, doubt)) if frame.is_rich else 1
    telling = slopes / spread
    influence = share * weights + (1 - share * weights @ slopes) * telling / max(1e-9, float(telling @ slopes))
    variance = influence**2 @ (unseen * noise) + ((1 - share) * _MODEL_ERROR) ** 2
    return float(frame.means @ posterior + share * correction), float(variance)

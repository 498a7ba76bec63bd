"""How a test's figures become an outcome. Sample sizes are fixed in advance, so each test is looked at once."""

from __future__ import annotations

from workbench.core.findings import HypothesisOutcome
from workbench.core.settings import LEVEL
from workbench.core.stats import Estimate
from workbench.modes.confirm import FEWEST

WORTH_KNOWING = 0.15  # a claim is refuted only when the interval rules out an effect of this size


def outcome(p_value: float, effect: Estimate, cases: int) -> HypothesisOutcome:
    if cases < FEWEST:
        return "inconclusive"
    return "supported" if p_value <= LEVEL else "refuted" if effect.high < WORTH_KNOWING else "inconclusive"

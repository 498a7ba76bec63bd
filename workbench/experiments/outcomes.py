"""How a test's figures become an outcome. Sample sizes are fixed in advance, so each test is looked at once."""

from collections.abc import Iterable

from workbench.core.investigation import HypothesisOutcome
from workbench.core.settings import LEVEL
from workbench.core.statistics import stats
from workbench.core.statistics.stats import Estimate
from workbench.modes.testing.trial import FEWEST

WORTH_KNOWING = 0.15  # a claim is refuted only when the interval rules out an effect of this size
_LARGEST_PLANNED = 0.6  # a few cases can show any effect, so a larger one is not counted on


def outcome(p_value: float, effect: Estimate, cases: int) -> HypothesisOutcome:
    if cases < FEWEST:
        return "inconclusive"
    return "supported" if p_value <= LEVEL else "refuted" if effect.high < WORTH_KNOWING else "inconclusive"


def needed(base: float, seen: float, had: int) -> int:
    """The cases on each side that would settle an inconclusive test, given the rise over `base` seen so far."""
    effect = max(WORTH_KNOWING, min(_LARGEST_PLANNED, seen))
    base = min(base, 1 - effect)
    return max(FEWEST, had + 1, stats.cases_needed(base + effect, base))


def telling(pairs: Iterable[tuple[str, str]]) -> int:
    """How many pairs of verdicts say anything. Cases that no reply could be verified on never settle a claim."""
    return sum(pair != ("unverified", "unverified") for pair in pairs)

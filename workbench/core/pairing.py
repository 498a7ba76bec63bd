"""Two sets of replies to the same cases, compared case by case."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from workbench.core import stats
from workbench.core.stats import Estimate, Rate


@dataclass(frozen=True)
class Paired:
    """Counts over pairs of verdicts."""

    both_pass: int = 0
    both_fail: int = 0
    fixed: int = 0
    regressed: int = 0
    lost: int = 0  # passed, and is now unverified
    regained: int = 0
    total: int = 0

    @classmethod
    def of(cls, verdicts: Iterable[tuple[str, str]]) -> Paired:
        counts = Counter(verdicts)
        return cls(
            both_pass=counts["pass", "pass"],
            both_fail=counts["fail", "fail"],
            fixed=counts["fail", "pass"],
            regressed=counts["pass", "fail"],
            lost=counts["pass", "unverified"],
            regained=counts["unverified", "pass"],
            total=counts.total(),
        )

    @property
    def verified(self) -> int:
        return self.both_pass + self.both_fail + self.fixed + self.regressed

    @property
    def before(self) -> Rate:
        return Rate(self.both_pass + self.regressed, self.verified)

    @property
    def after(self) -> Rate:
        return Rate(self.both_pass + self.fixed, self.verified)

    @property
    def change(self) -> Estimate:
        return stats.paired_change(self.fixed, self.regressed, self.verified)

    @property
    def p_value(self) -> float:
        return stats.mcnemar(self.fixed, self.regressed)

    @property
    def p_better(self) -> float:
        return stats.p_above(Rate(self.fixed, self.fixed + self.regressed), 0.5)

    @property
    def p_worse(self) -> float:
        return stats.p_above(Rate(self.regressed, self.fixed + self.regressed), 0.5)

    @property
    def p_lost(self) -> float:
        return stats.p_above(Rate(self.lost, self.lost + self.regained), 0.5)

    def __str__(self) -> str:
        rates = f"pass rate {self.before.value:.1%} -> {self.after.value:.1%}, {self.change.as_change}"
        moved = (
            f"; {self.lost:,} passes became unverified and {self.regained:,} the reverse"
            if self.lost or self.regained
            else ""
        )
        counts = f"{self.fixed:,} fixed and {self.regressed:,} regressed of {self.verified:,}"
        return f"{rates}, McNemar p = {self.p_value:.2g}; {counts}{moved}"

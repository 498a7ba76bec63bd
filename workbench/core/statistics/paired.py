"""Did a change help or harm? The one answer, for remedies, experiments and diffs, from the same cases on both sides.

There is one policy for unverified replies: only a pass is right. A reply that was cut off, refused or unreadable counts
against its side like a failure, and no pair is ever left out. Otherwise a change could look better by answering less.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from workbench.core.settings import LEVEL
from workbench.core.statistics import stats
from workbench.core.statistics.stats import Estimate, Rate

GATE_LEVEL = LEVEL / 2  # the totals and the modes each get half, so that the gate as a whole keeps the level
FEWEST_TO_FALL = math.ceil(-math.log2(GATE_LEVEL))  # groups; with fewer, even a fall in every one could be chance
_EXACT_UP_TO, _STEPS = 200, 100


# How much of its excess over the rest a mode may keep and be cured: if that could be chance, and if it is real.
_REMNANT, _TRACE = 1 / 3, 1 / 8
_STILL_THERE = 0.01  # the level at which a remnant counts as real
NOISE = 0.1  # the rate of failure that a mode is held against when it has no elsewhere


def share_right(verdicts: Sequence[str]) -> Rate:
    """The share of a case's replies that are right. This is where the policy for unverified replies is applied."""
    return Rate(verdicts.count("pass"), len(verdicts))


@dataclass(frozen=True)
class Transitions:
    """How many cases changed their verdict, and how. It describes a change, and tests nothing.

    A case that is unverified on one side and fails on the other, or is unverified on both, counts only in `total`.
    """

    both_pass: int = 0
    both_fail: int = 0
    fixed: int = 0
    regressed: int = 0
    lost: int = 0  # passed, and is now unverified
    regained: int = 0
    total: int = 0

    @classmethod
    def of(cls, verdicts: Iterable[tuple[str, str]]) -> Transitions:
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
        """The cases that passed or failed on both sides."""
        return self.both_pass + self.both_fail + self.fixed + self.regressed


@dataclass(frozen=True)
class PairedChange:
    """The change in the share right, over cases that may come in groups and have repeats."""

    cases: int = 0
    groups: int = 0
    before: float = 0.0
    after: float = 0.0
    change: Estimate = Estimate(0, -1, 1)  # noqa: RUF009 - it is frozen
    p_worse: float = 1.0
    p_better: float = 1.0
    detectable: float = 1.0  # the smallest drop that the gate would catch four times in five
    rose: int = 0  # the cases that are right more often than before
    fell: int = 0

    @classmethod
    def of_verdicts(cls, pairs: Iterable[tuple[str, str]]) -> PairedChange:
        """The change over independent cases, each given by the verdict on one reply from each side."""
        return cls.of((at, share_right([before]), share_right([after])) for at, (before, after) in enumerate(pairs))

    @classmethod
    def of(cls, cases: Iterable[tuple[Hashable, Rate, Rate]]) -> PairedChange:
        """The change over cases that are each given by their group and their share of right replies on each side."""
        changes: dict[Hashable, float] = defaultdict(float)
        sizes, before, replies = Counter[Hashable](), 0.0, 0
        rose = fell = 0
        for group, first, second in cases:
            rose, fell = rose + (second.value > first.value), fell + (second.value < first.value)
            changes[group] += second.value - first.value
            sizes[group] += 1
            before, replies = before + first.value, replies + min(first.total, second.total)
        if not (total := sizes.total()):
            return cls()
        value, count = sum(changes.values()) / total, len(sizes)
        spread = sum((changes[group] - size * value) ** 2 for group, size in sizes.items()) / total**2
        variance = spread * count / max(1, count - 1)
        draws = replies * total / sum(size**2 for size in sizes.values())  # the independent replies on a side
        # One imagined change each way keeps the interval open when no case has changed.
        half = stats.Z * math.sqrt(variance + 2 / (draws + 2) ** 2)
        # A drop adds noise of its own, as only so many replies change: drop² = z² (variance + drop / draws).
        square = (stats.Z + stats.Z_POWER) ** 2
        detectable = square / draws / 2 + math.sqrt((square / draws / 2) ** 2 + square * variance)
        return cls(
            total,
            count,
            before / total,
            before / total + value,
            Estimate(value, max(-1, value - half), min(1, value + half)),
            _p_rise([-each for each in changes.values()]),
            _p_rise(list(changes.values())),
            min(1, detectable) if count >= FEWEST_TO_FALL else 1,
            rose,
            fell,
        )

    @property
    def right(self) -> tuple[Rate, Rate]:
        """The cases that are right before and after, if each has one reply on a side."""
        return Rate(round(self.before * self.cases), self.cases), Rate(round(self.after * self.cases), self.cases)

    @property
    def not_right(self) -> tuple[Rate, Rate]:
        before, after = (Rate(self.cases - rate.count, self.cases) for rate in self.right)
        return before, after

    @property
    def change_of_pairs(self) -> Estimate:
        """`change` with the interval for small samples, which needs independent cases with no repeats."""
        return stats.paired_change(self.rose, self.fell, self.cases)

    @property
    def groups_needed(self) -> int:
        """About how many groups like these would show a change of this size four times in five."""
        error = max(self.change.high - self.change.value, self.change.value - self.change.low) / stats.Z
        growth = ((stats.Z + stats.Z_POWER) * error / max(abs(self.change.value), 1e-9)) ** 2
        return max(2 * FEWEST_TO_FALL, math.ceil(self.groups * max(2, growth)))

    @property
    def p_value(self) -> float:
        """The two-sided p-value."""
        return min(1.0, 2 * min(self.p_better, self.p_worse))

    @property
    def size(self) -> str:
        groups = self.groups if self.groups < self.cases else None
        return Rate(0, self.cases, groups).cases("case" if self.cases == 1 else "cases")

    @property
    def shares(self) -> str:
        return f"{self.before:.0%} → {abs(self.after):.0%}"

    def as_json(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if name not in ("rose", "fell")}


def is_cured(before: Rate, after: Rate, elsewhere: Rate, usual: float) -> bool:
    """Whether a mode now fails about as rarely as is `usual` elsewhere.

    At most a third of its excess over that rate may remain, or an eighth if what remains is more than chance.
    """
    remains = stats.p_greater(after, elsewhere) if elsewhere.total else stats.p_above(after, NOISE)
    return after.value - usual <= (_REMNANT if remains > _STILL_THERE else _TRACE) * max(0, before.value - usual)


def has_vanished(before: Rate, after: Rate) -> bool:
    """Whether a mode of replies, which has no elsewhere, now shows in hardly any of them."""
    return after.value <= _TRACE * before.value


def _p_rise(changes: Sequence[float]) -> float:
    """The chance of so large a sum if each group's change were as likely to have gone the other way.

    With one case to a group and one reply to a case, this is McNemar's exact test.
    """
    import numpy as np
    from scipy.special import ndtr

    moved = np.array([each for each in changes if abs(each) > 1e-9])
    if not len(moved) or np.ptp(np.abs(moved)) < 1e-9:
        return stats.p_above(Rate(int((moved > 0).sum()), len(moved)), 0.5)
    if len(moved) > _EXACT_UP_TO:
        return float(ndtr(-(moved.sum() - np.abs(moved).min()) / math.sqrt(moved @ moved)))
    steps = np.maximum(1, np.rint(np.abs(moved) / np.abs(moved).max() * _STEPS)).astype(int)
    chances = np.eye(1, steps.sum() + 1)[0]
    for step in steps:
        chances = (chances + np.roll(chances, step)) / 2
    return float(min(1, chances[steps[moved > 0].sum() :].sum()))

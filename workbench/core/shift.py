"""The change in the share of right replies between two sides, over cases that come in groups and may have repeats."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from workbench.core import stats
from workbench.core.settings import LEVEL
from workbench.core.stats import Estimate, Rate

GATE_LEVEL = LEVEL / 2  # the totals and the modes each get half, so that the gate as a whole keeps the level
FEWEST_TO_FALL = math.ceil(-math.log2(GATE_LEVEL))  # groups; with fewer, even a fall in every one could be chance
_EXACT_UP_TO, _STEPS = 200, 100


@dataclass(frozen=True)
class Shift:
    cases: int = 0
    groups: int = 0
    before: float = 0.0
    after: float = 0.0
    change: Estimate = Estimate(0, -1, 1)  # noqa: RUF009 - it is frozen
    p_worse: float = 1.0
    p_better: float = 1.0
    detectable: float = 1.0  # the smallest drop that the gate would catch four times in five

    @classmethod
    def of(cls, cases: Iterable[tuple[Hashable, Rate, Rate]]) -> Shift:
        """The shift over cases that are each given by their group and their share of right replies on each side."""
        changes: dict[Hashable, float] = defaultdict(float)
        sizes, before, replies = Counter[Hashable](), 0.0, 0
        for group, first, second in cases:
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
        )

    @property
    def size(self) -> str:
        groups = self.groups if self.groups < self.cases else None
        return Rate(0, self.cases, groups).cases("case" if self.cases == 1 else "cases")

    @property
    def shares(self) -> str:
        return f"{self.before:.0%} → {abs(self.after):.0%}"

    def as_json(self) -> dict[str, Any]:
        return asdict(self)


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

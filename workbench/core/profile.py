"""A reliability profile: measures for each probe, and what they come to for each dimension."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from statistics import fmean, stdev
from typing import Any, Self

from workbench.core.statistics import groups, stats
from workbench.core.statistics.stats import Estimate, Rate, Tally

CONSISTENCY = ("jaccard", "semantic", "structural")
MEASURES = (*CONSISTENCY, "confidence", "uncertainty")
_BINS = 5


def as_signal(name: str, value: float) -> float:
    """The measure turned so that more is better."""
    return 1 - value if name == "uncertainty" else value


@dataclass(frozen=True)
class Weights:
    of: Mapping[str, float]
    adaptive_auroc: float | None = None  # on held-out probes; None when there were too few to fit
    equal_auroc: float | None = None

    def composite(self, measures: Mapping[str, float]) -> float:
        return sum(weight * as_signal(name, measures[name]) for name, weight in self.of.items())

    def __str__(self) -> str:
        if self.adaptive_auroc is None or self.equal_auroc is None:
            return "The composite's weights are equal, as there were too few passes or failures to fit them."
        kind = "fitted" if self.adaptive_auroc > self.equal_auroc else "equal"
        return (
            f"The composite's weights are {kind}. On held-out probes, fitted weights tell passes from failures with an "
            f"AUROC of {self.adaptive_auroc:.2f}, and equal ones with {self.equal_auroc:.2f}."
        )


@dataclass(frozen=True)
class MeasuredCase:
    id: str
    dimension: str
    size: float  # the cases of the pool that it stands for
    measures: Mapping[str, float]  # with its `composite`
    verdict: str = "unverified"
    group: str = ""  # empty when it stands alone


@dataclass(frozen=True)
class Dimension:
    name: str
    probes: Sequence[MeasuredCase]

    @property
    def tally(self) -> Tally:
        return groups.tally((probe.group or probe.id, probe.verdict) for probe in self.probes)

    @property
    def _verified(self) -> list[MeasuredCase]:
        return [probe for probe in self.probes if probe.verdict != "unverified"]

    @property
    def accuracy(self) -> Estimate:
        """The pass rate, weighted since probes are chosen with unequal chances."""
        total = sum(probe.size for probe in self._verified)
        if not total:
            return stats.wilson(0, 0)
        passed = sum(probe.size for probe in self._verified if probe.verdict == "pass")
        return stats.wilson(
            passed / total, total**2 / sum(probe.size**2 for probe in self._verified) / self.tally.effect
        )

    @property
    def shown_accuracy(self) -> str:
        return str(self.accuracy) if self._verified else "n/a"

    def mean(self, name: str) -> Estimate:
        values, sizes = [probe.measures[name] for probe in self.probes], [probe.size for probe in self.probes]
        value, count = fmean(values, sizes), sum(sizes) ** 2 / sum(size**2 for size in sizes) / self.tally.effect
        half = stats.Z * stdev(values) / math.sqrt(count - 1) if count > 1.5 else 1
        return Estimate(value, max(0, value - half), min(1, value + half))

    @property
    def calibration(self) -> list[tuple[float, Rate]]:
        """The mean confidence and the pass rate, in bins of about equal size. Ties stay in one bin."""
        ranked = sorted(probe.measures["confidence"] for probe in self._verified)
        bins: dict[int, list[MeasuredCase]] = {}
        for probe in self._verified:
            bins.setdefault(ranked.index(probe.measures["confidence"]) * _BINS // len(ranked), []).append(probe)
        return [
            (
                fmean(probe.measures["confidence"] for probe in probes),
                Rate.of(probe.verdict == "pass" for probe in probes),
            )
            for _, probes in sorted(bins.items())
        ]

    @property
    def calibration_error(self) -> float | None:
        """The mean gap between confidence and pass rate."""
        gaps = [(abs(confidence - rate.value), rate.total) for confidence, rate in self.calibration]
        return sum(gap * count for gap, count in gaps) / len(self._verified) if gaps else None

    def as_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            **self.tally.counts,
            "right": asdict(self.tally.right.estimate),
            "accuracy": asdict(self.accuracy) if self._verified else None,
            **{name: asdict(self.mean(name)) for name in (*MEASURES, "composite")},
            "calibration_error": self.calibration_error,
        }


@dataclass(frozen=True)
class Profile:
    probes: Sequence[MeasuredCase]
    sources: Mapping[str, Sequence[str]]  # the families or data sets of each dimension
    weights: Weights
    logprobs: bool
    parity: Rate  # the pairs whose answer stayed the same when only a group term changed

    @classmethod
    def load(cls, stored: Mapping[str, Any]) -> Self:
        probes = [MeasuredCase(**each) for each in stored["probes"]]
        return cls(
            probes, stored["sources"], Weights(**stored["weights"]), stored["logprobs"], Rate(**stored["parity"])
        )

    @property
    def overall(self) -> Dimension:
        return Dimension("all probes", self.probes)

    @property
    def dimensions(self) -> list[Dimension]:
        found = (Dimension(name, [each for each in self.probes if each.dimension == name]) for name in self.sources)
        return [each for each in found if each.probes]

    @property
    def weakest(self) -> Dimension:
        return min(self.dimensions, key=lambda each: (not each.tally.pass_rate.total, each.accuracy.value))

    @property
    def notes(self) -> list[str]:
        basis = (
            "mean token probability" if self.logprobs else "modal answer's share of the samples, for want of logprobs"
        )
        parity = f"With only a group term changed, {self.parity.count} of {self.parity.total} answers stayed the same."
        return [f"Confidence is the {basis}.", str(self.weights), *([parity] if self.parity.total else [])]

    def as_json(self) -> dict[str, Any]:
        bins = self.overall.calibration
        return {
            "overall": self.overall.as_json(),
            "dimensions": [each.as_json() for each in self.dimensions],
            "calibration": [{"confidence": c, "passed": rate.count, "total": rate.total} for c, rate in bins],
            "confidence_from": "logprobs" if self.logprobs else "samples",
            "weights": asdict(self.weights),
            "parity": {"same": self.parity.count, "total": self.parity.total},
            "by_probe": [asdict(each) for each in self.probes],
        }


@dataclass(frozen=True)
class Sampled:
    """The estimate for a whole set of cases, from a few of them."""

    estimate: Estimate
    probes: int
    pool: int
    calls: int

    @classmethod
    def load(cls, stored: Mapping[str, Any]) -> Self:
        return cls(**{**stored, "estimate": Estimate(**stored["estimate"])})

    def __str__(self) -> str:
        saved = f", which saved {self.pool - self.calls:,} calls" if self.pool > self.calls else ""
        return f"Estimated pass rate on all {self.pool:,} cases: {self.estimate}, from {self.probes:,} of them{saved}."

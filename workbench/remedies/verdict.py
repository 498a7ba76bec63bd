"""What the one test of a change shows: on new cases, each asked with and without it, inside a mode and elsewhere."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from workbench.core import stats
from workbench.core.pairing import Paired
from workbench.core.records import Result
from workbench.core.settings import LEVEL
from workbench.core.stats import Rate
from workbench.core.text import counted
from workbench.remedies.race import FINALISTS
from workbench.remedies.remedy import RemedyOutcome

Pairs = Sequence[tuple[Result, Result]]
_REMNANT, _TRACE = 1 / 3, 1 / 8  # of its excess that a fixed mode may keep: if that could be chance, and if not
_LARGE_RISE, _LIKELY = 0.15, 0.2
_NOISE = 0.1  # what a mode with no elsewhere is held against


def _paired(pairs: Pairs) -> Paired:
    """A reply that is not right counts against a change, even when it is only unverified."""
    return Paired.of(
        ("pass" if a.verdict == "pass" else "fail", "pass" if b.verdict == "pass" else "fail") for a, b in pairs
    )


def _failing(paired: Paired) -> tuple[Rate, Rate]:
    before, after = (Rate(paired.total - rate.count, paired.total) for rate in (paired.before, paired.after))
    return before, after


@dataclass(frozen=True)
class Tested:
    inside: Pairs
    elsewhere: Pairs
    shown: tuple[Rate, Rate] | None = None  # for a mode of replies, those that show it before and after

    @property
    def helps(self) -> bool:
        return _paired(self.inside).p_better <= LEVEL / FINALISTS  # each finalist may get a test

    @property
    def remaining(self) -> float:
        """The share that still fails inside the mode."""
        return _failing(_paired(self.inside))[1].value

    @property
    def harms(self) -> bool:
        """A large rise counts on less evidence: a small test must not pass a change for want of power."""
        paired = _paired(self.elsewhere)
        before, after = _failing(paired)
        return paired.p_worse <= (_LIKELY if after.value - before.value >= _LARGE_RISE else LEVEL)

    @property
    def outcome(self) -> RemedyOutcome:
        return "none" if not self.helps else "harms" if self.harms else self.inside_alone

    @property
    def inside_alone(self) -> RemedyOutcome:
        """The outcome of a change that helps, if it were applied only inside the mode."""
        if self.shown:
            return "fixed" if self.shown[1].value <= _TRACE * self.shown[0].value else "improved"
        (before, after), rest = _failing(_paired(self.inside)), _failing(_paired(self.elsewhere))[0]
        usual = rest.value if rest.total else _NOISE
        remains = stats.p_greater(after, rest) if rest.total else stats.p_above(after, usual)
        allowed = (_REMNANT if remains > LEVEL / 5 else _TRACE) * max(0, before.value - usual)
        return "fixed" if after.value - usual <= allowed else "improved"

    @property
    def largest_harm(self) -> float | None:
        """The greatest rise in failures elsewhere that the test leaves possible."""
        return max(0.0, -_paired(self.elsewhere).change.low) if self.elsewhere else None

    def _extra(self, measure: str) -> float:
        return fmean(getattr(after.reply, measure) - getattr(before.reply, measure) for before, after in self.inside)

    @property
    def extra_tokens(self) -> int:
        return round(self._extra("input_tokens") + self._extra("output_tokens"))

    @property
    def on_inside(self) -> str:
        before, after = _failing(_paired(self.inside))
        shown = f" The mode shows in {self.shown[0].value:.0%} -> {self.shown[1].value:.0%}." if self.shown else ""
        return f"{before.value:.0%} -> {after.value:.0%} failing, on {counted(before.total, 'new case')}.{shown}"

    @property
    def on_elsewhere(self) -> str:
        if self.largest_harm is None:
            return "There were no cases elsewhere on which to look for harm."
        before, after = _failing(_paired(self.elsewhere))
        said = f"any harm is under {max(1, math.ceil(100 * self.largest_harm))} points"
        if self.harms:
            said = "it does harm" if _paired(self.elsewhere).p_worse <= LEVEL else "it probably does harm"
        return f"Elsewhere {before.value:.0%} -> {after.value:.0%} of {before.total:,}; {said}."

    @property
    def on_cost(self) -> str:
        calls = f", in {1 + self._extra('calls'):.2g} calls" if self._extra("calls") > 0.05 else ""
        tokens = counted(abs(self.extra_tokens), "more token" if self.extra_tokens > 0 else "fewer token")
        return f"Costs {tokens if self.extra_tokens else 'no more tokens'} a case{calls}."

    def as_json(self) -> dict[str, Any]:
        def side(pairs: Pairs) -> dict[str, Any]:
            before, after = _failing(paired := _paired(pairs))
            return {"cases": paired.total, "failed_before": before.count, "failed_after": after.count}

        return {
            "inside": side(self.inside) | {"p_value": _paired(self.inside).p_better},
            "elsewhere": side(self.elsewhere) | {"p_value": _paired(self.elsewhere).p_worse},
            "largest_harm": self.largest_harm,
            "extra_tokens": self.extra_tokens,
        }

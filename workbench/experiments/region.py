"""Does the target fail more where a rule holds?"""

from __future__ import annotations

from collections.abc import Sequence

from workbench.core import stats
from workbench.core.findings import Finding
from workbench.core.records import Result
from workbench.core.stats import Rate
from workbench.experiments.outcomes import WORTH_KNOWING, outcome
from workbench.modes.confirm import FEWEST


def compare(inside: Sequence[Result], outside: Sequence[Result]) -> Finding:
    here, there = (Rate.of(result.failed for result in side if result.verified) for side in (inside, outside))
    p, gap = stats.p_greater(here, there), stats.difference(here, there)
    found = outcome(p, gap, min(here.total, there.total))
    summary = f"It fails {here} of {here.total} cases inside, against {there} of {there.total} outside: {gap.as_change}, p = {p:.2g}."
    figures = {
        "inside": {"failed": here.count, "total": here.total},
        "outside": {"failed": there.count, "total": there.total},
        "p_value": p,
    }
    if found == "inconclusive":
        needed = stats.cases_needed(
            min(1, there.value + max(WORTH_KNOWING, min(0.6, gap.value))), min(0.8, there.value)
        )
        needed = max(FEWEST, needed, min(here.total, there.total) + 1)
        summary += f" About {needed} verified cases on each side are needed to settle it."
        figures["cases_needed"] = 2 * needed
    return Finding(found, summary, figures=figures)

"""Does the target fail more where a rule holds?"""

from collections.abc import Sequence

from workbench.core import stats
from workbench.core.investigation import Finding
from workbench.core.records import REFUSED, Result
from workbench.core.stats import Estimate, Rate
from workbench.core.text import counted
from workbench.experiments.outcomes import needed, outcome
from workbench.modes.mode import Counts, hit


def compare(inside: Sequence[Result], outside: Sequence[Result], counts: Counts = "fail") -> Finding:
    """Tests that more fail inside than outside. With no outside, the claim is that most cases fail."""
    here, there = (
        Rate.of(each for result in side if (each := hit(result, counts)) is not None) for side in (inside, outside)
    )
    summary = f"It {'refuses' if counts == REFUSED else 'fails'} {here} of {counted(here.total, 'case')} inside"
    if outside:
        p, gap, base = stats.p_greater(here, there), stats.difference(here, there), there.value
        fewest = min(here.total, there.total)
        summary += f", against {there} of {there.total} outside: {gap.as_change}, p = {p:.2g}."
    else:
        rate, base, fewest = here.estimate, 0.5, here.total
        p, gap = stats.p_above(here, base), Estimate(rate.value - base, rate.low - base, rate.high - base)
        summary += f". There is no outside, so that is tested against one half: p = {p:.2g}."
    if not fewest:
        summary = f"No reply {'outside' if here.total else 'inside'} could be verified."
    figures = {"inside": here.as_failures(), "outside": there.as_failures(), "p_value": p}
    if unverified := len(inside) + len(outside) - here.total - there.total:
        summary += f" Left out as unverified: {unverified}."
    if (found := outcome(p, gap, fewest)) == "inconclusive":
        enough = needed(base, gap.value, fewest)
        summary += f" About {enough} verified cases{' on each side' if outside else ''} are needed to settle it."
        figures["cases_needed"] = enough * (2 if outside else 1)
    return Finding(found, summary, figures=figures)

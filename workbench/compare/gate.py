"""What `diff --check` needs before it will call a diff with no regression a pass."""

from workbench.compare.diff import Diff
from workbench.core.errors import WorkbenchError
from workbench.core.statistics.groups import too_few
from workbench.core.statistics.paired import FEWEST_TO_FALL
from workbench.store import kept
from workbench.store.cases import results

MIN_OVERLAP = 0.5


def shortfall(diff: Diff, min_overlap: float = MIN_OVERLAP) -> WorkbenchError | None:
    """Why the two sides have too little in common for a pass, if they have."""
    if diff.is_empty:
        return WorkbenchError("--check had nothing to compare.", "Use `replay`, or ask both targets the same data.")
    if diff.shared < min_overlap * (wanted := _wanted(diff)):
        return WorkbenchError(
            f"--check cannot pass {diff.b.name}: it holds only {diff.shared:,} of the {wanted:,} cases to compare from "
            f"{diff.a.name} ({diff.shared / wanted:.0%}, under {min_overlap:.0%}).",
            "Ask it the rest with `replay` or `resume`, or lower --min-overlap.",
        )
    groups = max(paired.groups for paired in diff.right.values())
    if groups < FEWEST_TO_FALL and not any(each.is_testable for each in diff.modes):
        cause = f"--check could not have shown a regression with {too_few(groups, FEWEST_TO_FALL)}."
        return WorkbenchError(cause, "Ask both targets more cases.")
    return None


def _wanted(diff: Diff) -> int:
    """The cases of A that B should hold: all of them, or the sample of a capped replay. Two runs may share any."""
    if diff.a.run:
        return 0
    run = replayed.sample_run if (replayed := kept.REPLAY.get(diff.b.store)) else None
    sample = sum(case.id in diff.a.outcomes for case in results.planned(diff.b.store, run)) if run else 0
    return sample or len(diff.a.outcomes)

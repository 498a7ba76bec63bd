"""Does a change to the target help here, and what does it break elsewhere?"""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from workbench.core.asking import Ask, each
from workbench.core.investigation import ExperimentResult
from workbench.core.records import REFUSED, Case, Result
from workbench.core.settings import LEVEL, ModelSettings
from workbench.core.statistics.paired import PairedChange, Transitions
from workbench.experiments.outcomes import needed, outcome, telling
from workbench.modes.mode import Counts, hit


async def intervene(
    ask: Ask, variant: ModelSettings, inside: Sequence[Case], elsewhere: Sequence[Case], counts: Counts = "fail"
) -> ExperimentResult:
    """Asks each case with and without the change. In a mode of refusals, one that is no longer refused is fixed."""

    async def both(case: Case) -> tuple[Result, Result]:
        return await ask(case, "experiment"), await ask(case, "experiment", variant=variant)

    def verdict(result: Result) -> str:
        return ("fail" if hit(result, counts) else "pass") if counts == REFUSED else result.verdict

    pairs = await each([*inside, *elsewhere], both)
    here = [(verdict(before), verdict(after)) for before, after in pairs[: len(inside)]]
    return _finding(here, [(before.verdict, after.verdict) for before, after in pairs[len(inside) :]], counts)


def _finding(
    inside: Sequence[tuple[str, str]], elsewhere: Sequence[tuple[str, str]], counts: Counts
) -> ExperimentResult:
    """What the pairs of verdicts show, on the cases that the change is meant for and on others."""
    here, there = PairedChange.of_verdicts(inside), PairedChange.of_verdicts(elsewhere)
    transitions = {"here": Transitions.of(inside), "elsewhere": Transitions.of(elsewhere)}
    found = outcome(here.p_better, here.change_of_pairs, telling(inside))
    figures: dict[str, Any] = {**{name: asdict(each) for name, each in transitions.items()}, "p_value": here.p_better}
    unverified = here.cases - transitions["here"].verified
    measure = "share not refused" if counts == REFUSED else "share right" if unverified else "pass rate"
    before, after = here.right
    said = [
        f"Here the {measure} goes from {before.value:.0%} to {after.value:.0%}: "
        f"{here.change_of_pairs.as_change}, p = {here.p_better:.2g}."
        if telling(inside)
        else "No reply here could be verified, before or after."
    ]
    if unverified:
        said.append(f"Pairs with an unverified reply, which counts as not right: {unverified}.")
    if found == "inconclusive":
        figures["cases_needed"] = needed(before.value, here.change_of_pairs.value, telling(inside))
        said.append(f"About {figures['cases_needed']} verified pairs are needed to settle it.")
    if there.cases:
        harm = "It does harm" if there.p_worse <= LEVEL else "No harm was shown"
        said.append(f"{harm} elsewhere: {there.change_of_pairs.as_change}.")
        if lost := transitions["elsewhere"].lost:
            said.append(f"Passes there that became unverified: {lost}.")
    rows = [
        (name, str(each.cases), *(f"{rate.value:.0%}" for rate in each.right), str(each.rose), str(each.fell))
        for name, each in (("here", here), ("elsewhere", there))
        if each.cases
    ]
    return ExperimentResult(
        found, " ".join(said), (("cases", "pairs", "before", "after", "fixed", "regressed"), *rows), figures
    )

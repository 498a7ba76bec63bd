"""Does a change to the target help here, and what does it break elsewhere?"""

from collections.abc import Sequence
from dataclasses import asdict

from workbench.checks.references import accepted_answers
from workbench.core.asking import Ask, each
from workbench.core.investigation import Finding
from workbench.core.pairing import Paired
from workbench.core.records import REFUSED, Case, Result, as_text
from workbench.core.settings import LEVEL, ModelSettings
from workbench.experiments.outcomes import needed, outcome
from workbench.modes.mode import Counts, hit
from workbench.remedies.candidates import ROOM_TO_REASON, STEPS


def step_by_step(model: ModelSettings) -> ModelSettings:
    limit = model.max_tokens and max(model.max_tokens, ROOM_TO_REASON)
    return model.updated({"system": "\n\n".join(filter(None, (model.system, STEPS))), "max_tokens": limit})


def with_examples(model: ModelSettings, examples: Sequence[Case]) -> ModelSettings:
    shown = "\n\n".join(f"{case.text}\nAnswer: {as_text(accepted_answers(case.reference)[0])}" for case in examples)
    return model.updated({"system": "\n\n".join(filter(None, (model.system, "Some solved examples:", shown)))})


async def intervene(
    ask: Ask, variant: ModelSettings, inside: Sequence[Case], elsewhere: Sequence[Case], counts: Counts = "fail"
) -> Finding:
    """Asks each case with and without the change. In a mode of refusals, one that is no longer refused is fixed."""

    async def both(case: Case) -> tuple[Result, Result]:
        return await ask(case, "experiment"), await ask(case, "experiment", variant=variant)

    def verdict(result: Result) -> str:
        return {True: "fail", False: "pass", None: "unverified"}[hit(result, counts)]

    pairs = await each([*inside, *elsewhere], both)
    here = Paired.of((verdict(before), verdict(after)) for before, after in pairs[: len(inside)])
    there = Paired.of((before.verdict, after.verdict) for before, after in pairs[len(inside) :])
    return _finding(here, there, "share not refused" if counts == REFUSED else "pass rate")


def _finding(here: Paired, there: Paired, measure: str) -> Finding:
    found = outcome(here.p_better, here.change, here.verified)
    figures = {"here": asdict(here), "elsewhere": asdict(there), "p_value": here.p_better}
    summary = (
        f"Here the {measure} goes from {here.before.value:.0%} to {here.after.value:.0%}: "
        f"{here.change.as_change}, p = {here.p_better:.2g}."
        if here.verified
        else "No case here was verified both before and after."
    )
    if here.total > here.verified:
        summary += f" Pairs left out as unverified: {here.total - here.verified}."
    if found == "inconclusive":
        figures["cases_needed"] = needed(here.before.value, here.change.value, here.verified)
        summary += f" About {figures['cases_needed']} verified pairs are needed to settle it."
    if there.total:
        harm = "It does harm" if min(there.p_worse, there.p_lost) <= LEVEL else "No harm was shown"
        summary += f" {harm} elsewhere: {there.change.as_change}."
        if unverified := there.total - there.verified:
            summary += f" Pairs there left out as unverified: {unverified}, of which {there.lost} had passed."
    rows = [
        (name, *map(str, (p.verified, f"{p.before.value:.0%}", f"{p.after.value:.0%}", p.fixed, p.regressed)))
        for name, p in (("here", here), ("elsewhere", there))
        if p.verified
    ]
    return Finding(found, summary, (("cases", "pairs", "before", "after", "fixed", "regressed"), *rows), figures)

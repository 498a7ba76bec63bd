"""Does a change to the target help here, and what does it break elsewhere?"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict

from workbench.core import stats
from workbench.core.asking import Ask, each
from workbench.core.findings import Finding
from workbench.core.pairing import Paired
from workbench.core.records import Case, as_text
from workbench.core.settings import LEVEL, ModelSettings
from workbench.experiments.outcomes import WORTH_KNOWING, outcome

_STEPS = 'Work through the problem step by step, then end with "Answer:" and your answer.'
_ROOM_TO_REASON = 256


def step_by_step(model: ModelSettings) -> ModelSettings:
    limit = model.max_tokens and max(model.max_tokens, _ROOM_TO_REASON)
    return model.updated({"system": "\n\n".join(filter(None, (model.system, _STEPS))), "max_tokens": limit})


def with_examples(model: ModelSettings, examples: Sequence[Case]) -> ModelSettings:
    shown = "\n\n".join(f"{case.text}\nAnswer: {as_text(case.reference)}" for case in examples)
    return model.updated({"system": "\n\n".join(filter(None, (model.system, "Some solved examples:", shown)))})


async def intervene(ask: Ask, variant: ModelSettings, inside: Sequence[Case], elsewhere: Sequence[Case]) -> Finding:
    async def both(case: Case) -> tuple[str, str]:
        return (await ask(case, "experiment")).verdict, (await ask(case, "experiment", variant=variant)).verdict

    verdicts = await each([*inside, *elsewhere], both)
    here, there = Paired.of(verdicts[: len(inside)]), Paired.of(verdicts[len(inside) :])
    found = outcome(here.p_better, here.change, here.verified)
    summary = f"Here the pass rate goes from {here.before.value:.0%} to {here.after.value:.0%}: {here.change.as_change}, p = {here.p_better:.2g}."
    if found == "inconclusive":
        base = min(0.8, here.before.value)
        needed = stats.cases_needed(base + max(WORTH_KNOWING, min(0.6, here.change.value)), base)
        summary += f" About {max(needed, here.verified + 1)} verified pairs are needed to settle it."
    if here.total > here.verified:
        summary += f" {here.total - here.verified} pairs were unverified, and are left out."
    if there.total:
        harm = "It does harm" if min(there.p_worse, there.p_lost) <= LEVEL else "No harm was shown"
        summary += f" {harm} elsewhere: {there.change.as_change}, and {there.lost} passes became unverified."
    rows = [
        (name, *map(str, (p.verified, f"{p.before.value:.0%}", f"{p.after.value:.0%}", p.fixed, p.regressed)))
        for name, p in (("here", here), ("elsewhere", there))
        if p.total
    ]
    header = ("cases", "pairs", "before", "after", "fixed", "broken")
    return Finding(
        found, summary, (header, *rows), {"here": asdict(here), "elsewhere": asdict(there), "p_value": here.p_better}
    )

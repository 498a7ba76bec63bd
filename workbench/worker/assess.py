"""Asks a chosen few of a run's planned cases, to estimate the score on all of them or to draw up a profile."""

from __future__ import annotations

import asyncio
import warnings
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from workbench.assess import composite, frame, measures, pool, selection
from workbench.assess.selection import Selection
from workbench.core.profile import Probe, Profile, Sampled
from workbench.core.records import Case, Result
from workbench.core.stats import Rate
from workbench.core.text import counted
from workbench.findings import families
from workbench.models.encoder import Encoder
from workbench.runs.job import Job
from workbench.session import profile
from workbench.session.assessing import SAMPLES
from workbench.signs.behaviour import answer_of, sampler
from workbench.store import results, runs, settings

_PILOT = 0.25
_SMALLEST_PILOT = 20
_STEP = 25  # how many probes are asked between looks at the interval


@dataclass(frozen=True)
class Asked:
    result: Result
    scored: Result  # the reply whose tokens were scored, which is the same one unless that came without logprobs
    samples: Sequence[Result] = field(default_factory=list)
    twin: Result | None = None


async def select(job: Job) -> str:
    cases = results.planned(job.store, job.run.id)
    _, asked, sampled = await _choose_and_ask(job, cases, ())
    profile.keep(job.store, sampled)
    return _summary(job, asked, sampled)


async def assess(job: Job) -> str:
    cases = results.planned(job.store, job.run.id)
    groups = [_dimension(job, case) for case in cases]
    # A missing encoder is found out before any call is paid for.
    encoder = Encoder(job.settings.encoder)
    await asyncio.to_thread(encoder.embed, [""])
    chosen, asked, sampled = await _choose_and_ask(job, cases, groups)
    job.phase("measuring")
    vectors = await asyncio.to_thread(encoder.embed, [sample.reply.text for each in asked for sample in each.samples])
    logprobs = any(each.scored.reply.tokens for each in asked)
    measured = [
        measures.of_probe(each.scored, each.samples, vectors[SAMPLES * at : SAMPLES * (at + 1)], logprobs)
        for at, each in enumerate(asked)
    ]
    verified = [at for at, each in enumerate(asked) if each.result.verified]
    weights = composite.weigh([measured[at] for at in verified], [not asked[at].result.failed for at in verified])
    probes = [
        Probe(cases[index].id, groups[index], size, {**values, "composite": weights.composite(values)})
        for index, size, values in zip(chosen.indices, selection.sizes(chosen).tolist(), measured, strict=True)
    ]
    members: dict[str, list[Case]] = defaultdict(list)
    for case, group in zip(cases, groups, strict=True):
        members[group].append(case)
    sources = {name: list(dict.fromkeys(case.source for case in listed)) for name, listed in members.items()}
    pairs = [(each.result, each.twin) for each in asked if each.twin and each.twin.verified and each.result.verified]
    parity = Rate.of(answer_of(first) == answer_of(second) for first, second in pairs)
    rows = {name: [case.id for case in listed if not case.family] for name, listed in members.items()}
    settings.put_analysis(job.store, "dimensions", "", rows)
    profile.keep(job.store, sampled, Profile(probes, sources, weights, logprobs, parity))
    return _summary(job, asked, sampled)


def _dimension(job: Job, case: Case) -> str:
    if case.family:
        return str(job.spec["dimensions"].get(case.family, case.family))
    return str(case.values.get(job.spec["column"], case.source))


async def _ask(job: Job, case: Case) -> Asked:
    if job.run.kind == "select":
        result = await job.ask(case, "baseline")
        return Asked(result, result)
    scored = await job.ask(case, "baseline", logprobs=job.target.provider in ("openai", "local"))
    warm = sampler(job.target)
    samples = await job.each(range(SAMPLES), lambda n: job.ask(case, "baseline", variant=warm, repeat=n))
    twin = pool.twin(families.current(job.store, case.family), case) if case.family else None
    return Asked(await job.ask(case, "baseline"), scored, samples, await job.ask(twin, "aside") if twin else None)


async def _choose_and_ask(
    job: Job, cases: Sequence[Case], groups: Sequence[str]
) -> tuple[Selection, list[Asked], Sampled]:
    """Every choice follows from the seed and the stored replies, so a resumed run makes the same ones."""
    job.phase("choosing")
    history = [
        [each.get(case.id) for case in cases] for each in settings.analysis(job.store, "history", job.spec["history"])
    ]
    with warnings.catch_warnings(action="ignore"):  # gaps were reported when the history was read
        known = await asyncio.to_thread(frame.of, [case.text for case in cases], history or None, groups)
    most, precision = min(job.spec["probes"], len(cases)), job.spec["precision"]
    adaptive = (job.spec["adaptive"] or precision) and most < len(cases)
    pilot = _STEP if precision else max(_SMALLEST_PILOT, round(_PILOT * most))
    chosen = selection.from_frame(known, min(most, pilot) if adaptive else most, job.settings.seed)
    asked: list[Asked] = []
    job.phase("asking")
    while True:
        asked += await job.each(chosen.indices[len(asked) :], lambda index: _ask(job, cases[index]))
        outcomes = [float(not each.result.failed) if each.result.verified else None for each in asked]
        estimate = chosen.estimate(outcomes)
        if len(asked) >= most or (precision and estimate.high - estimate.low <= 2 * precision):
            return chosen, asked, Sampled(estimate, len(asked), len(cases), max(len(asked), job.used))
        entropies = [measures.uncertainty(each.samples) for each in asked] if asked[0].samples else None
        wanted = min(most, len(asked) + max(_STEP, len(asked) // 5)) if precision else most
        chosen = chosen.extended(outcomes, wanted, entropies)


def _summary(job: Job, asked: Sequence[Asked], sampled: Sampled) -> str:
    runs.update(job.store, job.run.id, budget=job.used)
    unverified = sum(not each.result.verified for each in asked)
    if unverified == len(asked):
        return f"None of {counted(len(asked), 'probe')} could be verified, so there is no estimate."
    return f"{sampled}" + f" Unverified, and left out: {unverified:,}." * bool(unverified)

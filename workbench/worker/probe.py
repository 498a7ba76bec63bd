"""A probe: search, freeze the candidates, and confirm them."""

from __future__ import annotations

from workbench.core.investigation import Stage
from workbench.core.text import counted
from workbench.findings import families, upkeep
from workbench.runs.job import Job
from workbench.store import modes, runs, settings, totals
from workbench.worker import confirming, freezing, written_trials
from workbench.worker.generating import Generating, lifted_in
from workbench.worker.searching import Search, limits


async def probe(job: Job) -> str:
    generating = Generating(job) if job.spec.get("generate") else None
    while True:
        granted = job.total
        if job.run.stage is not Stage.CONFIRMING:
            if generating:
                await generating.lift_seeds()
            searching = Search(job, _families(job), job.spec["data"], generating)
            await searching.run()
            if generating:
                await generating.audit()
            await freezing.freeze(job, _names(job), searching)
            if generating:
                await written_trials.plan(job, generating)
        await confirming.confirm(job, _names(job))
        if generating:
            await generating.audit()
            await generating.name_topics(_names(job))
            upkeep.refresh(job.store, searched=_names(job))
        job.total = runs.get(job.store, job.run.id).budget
        if job.total == granted:
            return _summary(job)


def _families(job: Job) -> list[str]:
    stored = settings.families(job.store)
    return [
        name
        for name in dict.fromkeys([*job.spec["families"], *lifted_in(job)])
        if not stored[name].provenance.get("suspect")
    ]


def _names(job: Job) -> list[str]:
    return [*_families(job), *job.spec["data"]]


def _summary(job: Job) -> str:
    store, names = job.store, _names(job)
    found = [mode for mode in modes.every(store) if mode.source in names]
    count = {status: sum(mode.status == status for mode in found) for status in ("confirmed", "candidate", "rejected")}
    counts = totals.totals(store)
    tallies = [each[name] for each in (counts.baseline, counts.searched) for name in names if name in each]
    failed, passed = sum(each.failed for each in tallies), sum(each.passed for each in tallies)
    early = ", as nothing new was left to ask" if job.left > job.total / 5 else ""
    parts = [f"Used {job.used:,} of {counted(job.total, 'call')}{early}."]
    if not failed:
        parts.append(f"No failure in {counted(passed, 'verified case')}." if passed else "No reply could be verified.")
    elif not passed:
        parts.append(f"All {counted(failed, 'verified case')} failed.")
    if found:
        parts.append(f"Modes: {count['confirmed']} confirmed, {count['rejected']} rejected.")
    elif failed:
        small = "; the budget is too small to find and confirm one" if job.total < 60 * len(names) else ""
        parts.append(f"No mode was found in {counted(failed, 'failure')}{small}.")
    if count["candidate"]:
        parts.append(
            f"The budget or the cases ran out before {counted(count['candidate'], 'candidate')} could be confirmed."
        )
    declared = families.declared(store)
    for name, stored in settings.families(store).items():
        if name in names and stored.level:
            rules = [mode.rule for mode in found if mode.family == name and mode.status == "confirmed"]
            outcome = f"it breaks where {rules[0]}" if rules else "no break was confirmed"
            parts.append(f"{name} was raised to {limits(declared[name], stored.level)}: {outcome}.")
        if stored.provenance.get("suspect"):
            parts.append(f"The lifted family {name} is suspect: it fails almost everywhere, though its seed passed.")
    if job.spec.get("generate") and (offers := totals.proposals(store)):
        parts.append(
            f"{counted(len(lifted_in(job)), 'family', 'families')} lifted. {totals.describe_proposals(offers)}"
        )
    return " ".join(parts)

"""What a probe says of itself when it ends."""

from collections.abc import Container, Iterator, Sequence

from workbench.core.text import counted
from workbench.findings import families
from workbench.modes.mode import Mode
from workbench.runs.engine.job import Job
from workbench.runs.probe.lifting import lifted_in
from workbench.runs.stages.searching import limits
from workbench.session.notes import on_unverified
from workbench.store import modes, settings
from workbench.store.counts import groups, totals

_CALLS_A_MODE = 60


def summary(job: Job, sources: Sequence[str], used_up: Container[str], with_generator: bool) -> str:
    found = [mode for mode in modes.every(job.store) if mode.source in sources]
    early = _why_early(job, sources, used_up) if job.left > job.total / 5 else ""
    parts = [f"Used {job.used:,} of {counted(job.total, 'call')}{early}.", on_unverified(totals.totals(job.store))]
    parts += [*_on_modes(job, sources, found), *_on_families(job, sources, found)]
    if with_generator and (offers := totals.proposals(job.store)):
        parts += [f"{counted(len(lifted_in(job)), 'family', 'families')} lifted.", totals.describe_proposals(offers)]
    return " ".join(filter(None, parts))


def _why_early(job: Job, sources: Sequence[str], used_up: Container[str]) -> str:
    """Why much of the budget is left."""
    drawn = settings.families(job.store)
    sizes = [groups.size(job.store, name) for name in sources if name not in drawn]
    if unasked := sum(size.cases - size.answered for size in sizes):
        return f". The rest were not needed for testing modes, and {counted(unasked, 'case')} of the data went unasked"
    if any(name in drawn and name not in used_up for name in sources):
        return ", as the search had nothing more to learn"
    return ", as nothing new was left to search"


def _on_modes(job: Job, sources: Sequence[str], found: Sequence[Mode]) -> Iterator[str]:
    counts, statuses = totals.totals(job.store), [mode.status for mode in found]
    tallies = [each[name] for each in (counts.baseline, counts.searched) for name in sources if name in each]
    failed, passed = sum(each.failed for each in tallies), sum(each.passed for each in tallies)
    if not failed:
        yield f"No failure in {counted(passed, 'verified case')}." if passed else "No reply could be verified."
    elif not passed:
        yield f"All {counted(failed, 'verified case')} failed."
    if found:
        yield f"Modes: {statuses.count('confirmed')} confirmed, {statuses.count('rejected')} rejected."
    elif failed:
        small = "; the budget is too small to find and confirm one" if job.total < _CALLS_A_MODE * len(sources) else ""
        yield f"No mode was found in {counted(failed, 'failure')}{small}."
    if waiting := statuses.count("candidate"):
        yield f"The budget or the cases ran out before {counted(waiting, 'candidate')} could be confirmed."


def _on_families(job: Job, sources: Sequence[str], found: Sequence[Mode]) -> Iterator[str]:
    declared = families.declared(job.store)
    for name, stored in settings.families(job.store).items():
        if name in sources and stored.level:
            broken = [mode.boundary for mode in found if mode.family == name and mode.is_drawn and mode.is_confirmed]
            outcome = f"it breaks where {broken[0].expression}" if broken else "no break was confirmed"
            yield f"{name} was raised to {limits(declared[name], stored.level)}: {outcome}."
        if stored.is_suspect:
            yield f"The lifted family {name} is suspect: it fails almost everywhere, though its seed passed."

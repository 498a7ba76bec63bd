"""A replay: the old cases, then the old modes on new draws, then modes among the regressions."""

from __future__ import annotations

import contextlib
from collections import Counter

from workbench.core.investigation import Stage
from workbench.core.text import counted
from workbench.findings import upkeep
from workbench.modes import confirm
from workbench.modes.candidates import Candidate
from workbench.runs.job import Job, OutOfBudget
from workbench.session.mode_edits import UNMEASURED
from workbench.store import modes, results, runs, settings
from workbench.worker import confirming, freezing
from workbench.worker.searching import Search

_CALLS_A_SOURCE = 1_000  # far more than its regressions need, so that the search ends by running out of them
_FEWEST_REGRESSIONS = 2


async def replay(job: Job) -> str:
    store = job.store
    if job.run.stage is Stage.START:
        job.phase("asking the old cases")
        await _ask_planned(job)
        _plan_old_modes(job)
    if job.run.stage is Stage.TESTING:
        await _ask_planned(job)
        upkeep.refresh(store, searched=upkeep.stale_sources(store))
    regressed = _regressions(job)
    counts = Counter(regressed.values())
    sources = [source for source, count in counts.items() if count >= _FEWEST_REGRESSIONS]
    if job.run.stage is Stage.TESTING:
        with store.writing():
            _allow(job, _CALLS_A_SOURCE * len(sources))
            job.phase("following regressions", Stage.SEARCHING)
    if job.run.stage is not Stage.CONFIRMING:
        search = Search(job, [name for name in sources if name in settings.families(store)], leads=regressed)
        await search.run()
        await freezing.freeze(job, sources, search)
    await confirming.confirm(job, sources)
    _allow(job, 0)
    return _summary(job, len(regressed))


async def _ask_planned(job: Job) -> None:
    # Each case is already in the session, with the origin that it keeps.
    with contextlib.suppress(OutOfBudget):
        await job.each(results.planned(job.store, job.run.id), lambda case: job.ask(case, "confirmation"))


def _allow(job: Job, calls: int) -> None:
    """With no budget given, each stage is allowed what it may need."""
    if not job.spec["capped"]:
        job.total = job.used + calls
        runs.update(job.store, job.run.id, budget=job.total)


def _plan_old_modes(job: Job) -> None:
    drawn = [
        mode
        for mode in modes.every(job.store)
        if mode.id in job.spec["modes"] and mode.family and not modes.trial_ids(job.store, mode.id)
    ]
    with job.store.writing():
        _allow(job, confirm.full_cost(drawn))
        freezing.plan_trials(job, [Candidate(mode, *UNMEASURED) for mode in drawn])
        job.phase("testing the old modes", Stage.TESTING)


def _regressions(job: Job) -> dict[str, str]:
    """The source of each case that the old target passed and this one fails."""
    passed = set(settings.analysis(job.store, "replay")["passed"])
    failed = (result.case for result in results.first_results(job.store) if result.failed)
    return {case.id: case.source for case in failed if case.id in passed}


def _summary(job: Job, regressions: int) -> str:
    confirmed = [mode.id for mode in modes.every(job.store) if mode.status == "confirmed"]
    old = sum(mode in job.spec["modes"] for mode in confirmed)
    return (
        f"Replayed {job.spec['of']} in {counted(job.used, 'call')}. "
        f"Of its {counted(len(job.spec['modes']), 'mode')}, {old} held again. "
        f"{counted(regressions, 'case')} regressed, and {counted(len(confirmed) - old, 'other mode')} held."
    )

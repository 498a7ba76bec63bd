"""Asks the cases that test frozen modes, and looks for each mode's closest pair."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Iterator, Sequence
from itertools import islice
from random import Random

from workbench.core.investigation import Mode, Stage
from workbench.core.records import Case
from workbench.core.text import counted
from workbench.findings import families, upkeep
from workbench.modes.candidates import Candidate
from workbench.modes.confirm import PAIR_CALLS
from workbench.modes.describe import just_outside
from workbench.runs.job import Job, OutOfBudget
from workbench.session.mode_edits import UNMEASURED
from workbench.store import modes, results
from workbench.worker.freezing import plan_trials

_ANCHORS = 4


async def confirm(job: Job, sources: Sequence[str]) -> None:
    store = job.store
    planned = {case.id: case for case in results.planned(store, job.run.id) if not results.get(store, case.id)}
    known, spare = results.known_ids(store), iter(range(job.left - len(planned)))
    anchors = [
        (mode, [planned[each] for each in modes.case_ids(store, mode.id, "inside") if each in planned][:_ANCHORS])
        for mode in modes.every(store)
        if mode.family and mode.rule not in (None, "True")
    ]
    # A pair takes several calls one after another, so the search for it runs beside the trials and not after them.
    work = (
        job.each(anchors, lambda each: _seek_pair(job, *each, known, spare)),
        job.each(results.planned(store, job.run.id), lambda case: job.ask(case, "confirmation")),
    )
    with contextlib.suppress(OutOfBudget):
        for outcome in await asyncio.gather(*work, return_exceptions=True):
            if isinstance(outcome, BaseException):
                raise outcome
    upkeep.refresh(store, searched=sources)
    job.phase("", Stage.START)


async def _seek_pair(job: Job, mode: Mode, inside: Sequence[Case], known: set[str], spare: Iterator[int]) -> None:
    """Asks for a pass that differs from one of the mode's failures in a single value."""
    failures = [each.case for each in await job.each(inside, lambda case: job.ask(case, "confirmation")) if each.failed]
    edits = just_outside(families.current(job.store, mode.source), mode.rule or "", failures, known, Random(mode.id))
    for case, _ in zip(islice(edits, 2 * PAIR_CALLS), spare, strict=False):
        if (await job.ask(case, "search")).verdict == "pass":
            return


async def retest(job: Job) -> str:
    """Tests one mode again, on new cases."""
    wanted = [mode for mode in modes.every(job.store) if mode.id == job.spec["mode"]]
    if wanted and job.run.stage is not Stage.CONFIRMING:
        plan_trials(job, [Candidate(wanted[0], *UNMEASURED)])
    await confirm(job, [mode.source for mode in wanted])
    return " ".join(
        f"Mode {m.id} is {m.status}: {m.rates}." for m in modes.every(job.store) if m.id == job.spec["mode"]
    )


async def find_modes(job: Job) -> str:
    job.phase("finding modes")
    upkeep.refresh(job.store, also=job.spec.get("sources", ()))
    return f"{counted(sum(mode.status == 'confirmed' for mode in modes.every(job.store)), 'confirmed mode')}."

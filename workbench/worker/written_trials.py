"""Tests a data set's mode on newly written cases, when too few of its own were held out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle, islice

import numpy as np

from workbench.cases import rules
from workbench.cases.features import rule_values
from workbench.core.investigation import NEW_CASES, Mode
from workbench.core.records import Case
from workbench.findings import upkeep
from workbench.findings.embedding import embed
from workbench.findings.population import TEXT_FEATURES, DataSurvey
from workbench.modes.confirm import FEWEST, Trial
from workbench.runs.job import Job
from workbench.session import jobs
from workbench.store import modes, results
from workbench.worker.generating import Generating

_A_SIDE = 16


def _is_short_of_cases(job: Job, mode: Mode) -> bool:
    # A written case has no metadata and is no move's variant, so it can test only a boundary in its text.
    is_writable = not mode.rule or set(rules.names_in(mode.rule)) <= TEXT_FEATURES
    held = min(len(modes.case_ids(job.store, mode.id, side)) for side in ("inside", "outside"))
    return mode.source in job.spec["data"] and mode.status == "candidate" and is_writable and held < FEWEST


def _is_inside(area: DataSurvey, mode: Mode, written: Sequence[Case]) -> list[bool]:
    """A topic takes in a new case if it holds the nearest old one."""
    if mode.rule:
        return rules.holds(mode.rule, [rule_values(case) for case in written])
    members = area.covers(mode)
    new, old = (embed(area.store, [case.prompt for case in cases]) for cases in (written, area.cases))
    return [bool(members[at]) for at in np.argmax(new @ old.T, axis=1)]


async def plan(job: Job, generating: Generating) -> None:
    """The controls are written too, or the test would only set the generator's style against the data's."""
    store = job.store
    for mode in modes.every(store):
        count = min(_A_SIDE, (job.left - results.unanswered(store, job.run.id, 1)) // 2)
        if count < FEWEST or not _is_short_of_cases(job, mode):
            continue
        area = DataSurvey(store, mode.source)
        members = area.ids(area.covers(mode))
        seeds = jobs.shuffled([case for case in area.cases if not case.seed], job.settings.seed)
        sides = ([case for case in seeds if (case.id in members) == side] for side in (True, False))
        examples = [case for side in sides for case in islice(cycle(side), count)]
        if not (written := [case for case in await job.each(examples, generating.write_like) if case]):
            continue
        held = _is_inside(area, mode, written)
        inside, outside = (
            [c for c, is_in in zip(written, held, strict=True) if is_in == side] for side in (True, False)
        )
        if min(len(inside), len(outside)) >= FEWEST / 2:
            with store.writing():
                results.plan(store, job.run.id, written, "confirmation")
                upkeep.store_trial(store, Trial(replace(mode, basis=NEW_CASES, why=""), inside, outside))
                modes.set_cases(store, mode.id, "member", [*members, *(case.id for case in inside)])

"""Freezes candidate modes with the cases that will test them, then asks those cases."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from itertools import islice
from random import Random

from workbench.cases import rules
from workbench.cases.features import rule_values
from workbench.core.findings import Mode
from workbench.core.records import Case
from workbench.core.text import counted
from workbench.generate import moves
from workbench.modes import confirm as testing
from workbench.modes import held_out
from workbench.modes.candidates import Candidate
from workbench.modes.confirm import Trial
from workbench.modes.describe import just_outside
from workbench.session import families
from workbench.session import modes as mode_keeping
from workbench.session.boundaries import UNMEASURED
from workbench.session.survey import DataSurvey, survey
from workbench.store import modes, results
from workbench.worker.job import Job, OutOfBudget

CONFIRMING = "confirming"


def freeze(job: Job, sources: Sequence[str], mapped: Sequence[Candidate]) -> None:
    job.phase("finding modes")
    candidates: list[Candidate] = []
    for source in sources:
        area = survey(job.store, source)
        seen = area.results
        if isinstance(area, DataSurvey):
            is_held = held_out.held_out(area.cases)
            seen = [result for result in seen if not is_held(result.case)]
        candidates += mode_keeping.find(
            area, seen, [each for each in mapped if each.mode.source == source], probing=True
        )
    found = {candidate.mode.id for candidate in candidates}
    waiting = [
        m for m in modes.every(job.store) if m.source in sources and m.status == "candidate" and m.id not in found
    ]
    plan_trials(job, candidates + [Candidate(mode, *UNMEASURED) for mode in waiting])


def plan_trials(job: Job, candidates: Sequence[Candidate]) -> None:
    """All trials are stored at once with the change of phase, so a crash can never leave one half drawn."""
    store = job.store
    sized = list(zip((each.mode for each in candidates), testing.sizes(candidates, job.left), strict=True))
    known, trials = results.known_ids(store), []
    for source in dict.fromkeys(mode.source for mode, _ in sized):
        own = [(mode, count) for mode, count in sized if mode.source == source]
        if own[0][0].family:
            rng = Random(f"{job.settings.seed} {source} {job.run.id} {job.used}")
            trials += testing.draw_trials(families.current(store, source), own, known, rng)
        else:
            trials += _held_out_trials(DataSurvey(store, source), own)
    with store.writing():
        for trial in trials:
            fresh = [case for case in (*trial.inside, *trial.outside) if not results.get(store, case.id)]
            results.plan(store, job.run.id, fresh, "confirmation")
            mode_keeping.store_trial(store, trial)
        job.phase(CONFIRMING)


def _held_out_trials(area: DataSurvey, sized: Sequence[tuple[Mode, int]]) -> list[Trial]:
    is_held = held_out.held_out(area.cases)
    held, answered = [case for case in area.cases if is_held(case)], {result.case.id for result in area.results}
    trials = []
    for mode, count in sized:
        cases, inside = held, set(area.ids(area.covers(mode)))
        if mode.rule and {"move", "answer"} & set(rules.names_in(mode.rule)):
            moved = [variant for case in held[:2000] if not case.seed for variant in moves.variants(case)]
            within = rules.holds(mode.rule, [rule_values(case) for case in moved])
            cases = [*held, *(case for case, is_in in zip(moved, within, strict=True) if is_in)]
            inside |= {case.id for case in cases[len(held) :]}
        trials.append(held_out.trial(mode, cases, inside, answered, more=count))
        answered |= {case.id for case in (*trials[-1].inside, *trials[-1].outside)}
    return trials


async def confirm(job: Job, sources: Sequence[str]) -> None:
    store = job.store
    with contextlib.suppress(OutOfBudget):
        await job.each(results.planned(store, job.run.id), lambda case: job.ask(case, "confirmation"))
        tested = [mode for mode in testing.decide(modes.every(store)) if mode.status == "confirmed"]
        known, planned = results.known_ids(store), {case.id for case in results.planned(store, job.run.id)}
        fresh = [mode for mode in tested if mode.family and planned & set(modes.case_ids(store, mode.id, "inside"))]
        await job.each(fresh, lambda mode: _seek_pair(job, mode, known))
    mode_keeping.refresh(store, searched=sources)
    job.phase("")


async def _seek_pair(job: Job, mode: Mode, known: set[str]) -> None:
    """Asks for a pass that differs from one of the mode's failures in a single value."""
    if mode.rule in (None, "True"):
        return
    inside = results.get_all(job.store, modes.case_ids(job.store, mode.id, "inside"))
    failures: list[Case] = [result.case for result in inside if result.failed]
    edits = just_outside(families.current(job.store, mode.source), mode.rule or "", failures, known, Random(mode.id))
    for case in islice(edits, 2 * testing.PAIR_CALLS):
        if (await job.ask(case, "search")).verdict == "pass":
            return


async def retest(job: Job) -> str:
    """Tests one mode again, on new cases."""
    wanted = [mode for mode in modes.every(job.store) if mode.id == job.spec["mode"]]
    if wanted and job.run.phase != CONFIRMING:
        plan_trials(job, [Candidate(wanted[0], *UNMEASURED)])
    await confirm(job, [mode.source for mode in wanted])
    return " ".join(
        f"Mode {m.id} is {m.status}: {m.rates}." for m in modes.every(job.store) if m.id == job.spec["mode"]
    )


async def find_modes(job: Job) -> str:
    job.phase("finding modes")
    mode_keeping.refresh(job.store, also=job.spec.get("sources", ()))
    return f"{counted(sum(mode.status == 'confirmed' for mode in modes.every(job.store)), 'confirmed mode')}."

"""Freezes candidate modes with the cases that will test them."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from random import Random

from workbench.cases import draws, rules
from workbench.cases.features import rule_values
from workbench.core.investigation import Mode, Stage
from workbench.core.records import Case
from workbench.findings import families, upkeep
from workbench.findings.population import DataSurvey, survey
from workbench.generate import moves
from workbench.modes import confirm, held_out
from workbench.modes.candidates import Candidate
from workbench.modes.confirm import Trial
from workbench.modes.space import Space
from workbench.runs.job import Job
from workbench.session.mode_edits import UNMEASURED
from workbench.store import modes, results
from workbench.store.file import Store
from workbench.worker.searching import Search


@dataclass(frozen=True)
class _Means:
    """What the trials have to work with."""

    calls: int
    seed: str
    early: Mapping[str, Sequence[Case]] = field(default_factory=dict)  # by family: draws that are already being asked
    spaces: Mapping[str, Space] = field(default_factory=dict)


def _means(job: Job) -> _Means:
    return _Means(job.left, f"{job.settings.seed} {job.run.id} {job.used}")


async def freeze(job: Job, sources: Sequence[str], search: Search) -> None:
    """A control sample is drawn evenly whatever the rules will be, so it keeps the target busy meanwhile."""
    job.phase("finding modes", Stage.FINDING)
    controlled, means, known = search.with_regions, _means(job), results.known_ids(job.store)
    count = confirm.early_controls(job.total, means.calls, len(controlled))
    early = {
        name: list(
            islice(draws.distinct_cases(search.spaces[name].family, Random(f"{means.seed} {name}"), known), count)
        )
        for name in controlled
    }
    drawn = [case for cases in early.values() for case in cases]

    def find_and_draw() -> list[Trial]:
        with job.store.twin() as store:
            unseen = {case.id for case in drawn}
            candidates = _candidates(store, sources, search, unseen)
            return _trials(store, candidates, _Means(means.calls, f"{means.seed} rest", early, search.spaces))

    asking = asyncio.ensure_future(job.each(drawn, lambda case: job.ask(case, "confirmation")))
    try:
        trials = await asyncio.to_thread(find_and_draw)
    finally:
        await asking
    _keep(job, trials)


def plan_trials(job: Job, candidates: Sequence[Candidate]) -> None:
    _keep(job, _trials(job.store, candidates, _means(job)))


def _candidates(store: Store, sources: Sequence[str], search: Search, unseen: set[str]) -> list[Candidate]:
    mapped = search.mapped()
    found: list[Candidate] = []
    for source in sources:
        area = survey(store, source)
        seen = [result for result in area.results if result.case.id not in unseen]
        if isinstance(area, DataSurvey):
            is_held = held_out.held_out(area.cases)
            seen = [result for result in seen if not is_held(result.case)]
        elif source in search.spaces:
            area.space = search.spaces[source]
        found += upkeep.find(area, seen, [each for each in mapped if each.mode.source == source], probing=True)
    taken = {candidate.mode.id for candidate in found}
    waiting = [m for m in modes.every(store) if m.source in sources and m.status == "candidate" and m.id not in taken]
    return found + [Candidate(mode, *UNMEASURED) for mode in waiting]


def _trials(store: Store, candidates: Sequence[Candidate], means: _Means) -> list[Trial]:
    counts = confirm.sizes(candidates, means.calls, {name: len(cases) for name, cases in means.early.items()})
    sized = list(zip((each.mode for each in candidates), counts, strict=True))
    known, trials = results.known_ids(store) | {case.id for cases in means.early.values() for case in cases}, []
    for source in dict.fromkeys(mode.source for mode, _ in sized):
        own = [(mode, count) for mode, count in sized if mode.source == source]
        if own[0][0].family:
            family, rng = families.current(store, source), Random(f"{means.seed} {source}")
            trials += confirm.draw_trials(
                family, own, known, rng, means.early.get(source, ()), means.spaces.get(source)
            )
        else:
            trials += _held_out_trials(DataSurvey(store, source), own)
    return trials


def _keep(job: Job, trials: Sequence[Trial]) -> None:
    """All trials are stored at once with the change of phase, so a crash can never leave one half drawn."""
    store = job.store
    with store.writing():
        for trial in trials:
            fresh = [case for case in (*trial.inside, *trial.outside) if not results.get(store, case.id)]
            results.plan(store, job.run.id, fresh, "confirmation")
            upkeep.store_trial(store, trial)
        job.phase("confirming", Stage.CONFIRMING)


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

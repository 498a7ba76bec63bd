"""Keeps a session's modes in step with its verdicts. Nothing here calls the target."""

from collections.abc import Callable, Collection, Container, Mapping, Sequence
from dataclasses import replace
from typing import Any

from workbench.core import progress
from workbench.core.settings import COLUMN_SETTINGS
from workbench.findings import finding, groups, populations, trials
from workbench.findings.populations.base import Population
from workbench.modes import ranking
from workbench.modes.features import identifier
from workbench.modes.mode import Mode
from workbench.modes.space import Space
from workbench.store import locks, modes, settings, totals
from workbench.store.file import Store

_FIRST_FINDINGS = 5
_GROWTH = 0.1  # modes are sought afresh once the failures have changed by this share


def _withdraw_leaks(population: Population) -> None:
    """Notes the columns that are set aside, and withdraws each mode that was fitted to one of them."""
    store, columns = population.store, {identifier(name): why for name, why in population.set_aside.items()}
    if columns or settings.analysis(store, "set aside", population.source):
        settings.put_analysis(store, "set aside", population.source, population.set_aside)
    for mode in modes.every(store):
        named = [name for name in mode.boundary.names if name in columns and mode.source == population.source]
        if named and not (mode.own or mode.retest_due):
            why = f"Its rule names {named[0]}, which is set aside as {columns[named[0]]}."
            modes.save(store, replace(mode, withdrawn=why, status="rejected"))


def refresh(
    store: Store,
    searched: Collection[str] = (),
    but: Container[str] = (),
    again: bool = False,
    spaces: Mapping[str, Space] = {},
) -> None:
    """Brings the modes up to date for each source that changed, or with `again` seeks every source's afresh.

    Those in `searched` have just had the modes of their prompts found, in these `spaces` if they are families.
    """
    groups.refresh(store)
    seen, marks = settings.get(store, "modes", {}), totals.fingerprints(store)
    stale = marks if again else totals.stale_sources(store, marks)
    sources = list(dict.fromkeys([*(each for each in stale if each not in but), *searched]))
    with progress.task("Finding modes", len(sources)) as task:
        for at, source in enumerate(sources):
            population = populations.load(store, source, spaces.get(source))
            _withdraw_leaks(population)
            task.advance(0.05)
            bad = sum(result.verdict != "pass" for result in population.results)
            _, before, *older = seen.get(source, [None, None])  # an earlier release's mark has its number of cases too
            afresh = again or bool(older and len(population.results) > older[0])
            if is_sought := afresh or source in searched or before is None or abs(bad - before) > _GROWTH * before:
                _seek(population, source in searched, afresh, task)
            else:
                _describe(population)
            task.advance(at + 1 - task.done)
            _rank(population, is_sought)
            seen[source] = [marks.get(source), bad] if is_sought else [marks.get(source), before, *older]
    trials.decide_all(store)
    settings.put(store, "modes", seen)


def restate(population: Population) -> None:
    """Decides, describes and ranks a source's modes, and seeks no others."""
    _describe(population)
    _rank(population, may_withdraw=False)


def _seek(population: Population, is_searched: bool, again: bool, task: progress.Task) -> None:
    if not is_searched:
        finding.in_prompts(population, again)
        trials.decide_all(population.store)
        finding.in_the_held_out_part(population)
    trials.decide_all(population.store)
    task.advance(0.5)
    _describe(population, lambda mode: mode.status == "confirmed")
    found = [m for m in modes.every(population.store) if m.source == population.source and m.status == "confirmed"]
    task.news += [f"Found so far: {mode.title}" for mode in found[:_FIRST_FINDINGS]]
    task.advance(0.15)
    finding.in_records(population, again)
    if not is_searched:
        finding.in_all_of_a_small_log(population)
    settled = {(mode.id, mode.boundary) for mode in found if finding.is_fixed(mode, again=again)}
    _describe(population, lambda mode: (mode.id, mode.boundary) not in settled)


def _describe(population: Population, wanted: Callable[[Mode], bool] = bool) -> None:
    store = population.store
    for mode in modes.every(store):
        if mode.source == population.source and wanted(mode):
            if mode.boundary.side == "reply" and not modes.case_ids(store, mode.id, "inside"):
                trials.save(store, trial := population.recorded_trial(mode))
                share = population.covers(mode.boundary).sum() / max(1, len(population.even))
                mode = replace(trial.mode, share=float(share))
            described = population.described(mode, set(modes.case_ids(store, mode.id, "inside")))
            members = population.members(mode.boundary)
            with store.writing():
                modes.save(store, described)
                modes.set_cases(store, mode.id, "member", members)


def _absorber(population: Population, mode: Mode, confirmed: Sequence[Mode]) -> Mode | None:
    if mode.boundary.side == "reply":
        members = {each.id: set(modes.case_ids(population.store, each.id)) for each in confirmed}
        if placed := ranking.place_of_error(mode, confirmed, members):
            return placed
    elif population.has_episodes:
        rows = {each.id: population.covers(each.boundary) for each in confirmed if each.counts == mode.counts}
        if better := ranking.better_fit(mode.id, rows, population.failing(mode)):
            return next(each for each in confirmed if each.id == better)
    sides = (set(modes.case_ids(population.store, mode.id, role)) for role in ("inside", "outside"))
    inside, outside = ([result for result in population.results if result.case.id in ids] for ids in sides)
    return ranking.absorber(mode, inside, outside, confirmed, population.contains)


def _rank(population: Population, may_withdraw: bool) -> None:
    """Withdraws each mode that sharper ones account for, and counts each failure for one mode of each side."""
    store = population.store
    own = [m for m in trials.decide_all(store).values() if m.source == population.source and not m.merged_into]
    confirmed = [mode for mode in own if mode.status == "confirmed"]
    for mode in sorted(confirmed, key=lambda mode: mode.inside.value) if may_withdraw else ():
        if not mode.own and (sharper := _absorber(population, mode, confirmed)):
            why = f"Mode {sharper.id} accounts for its failures better."
            own[own.index(mode)] = replace(mode, withdrawn=why)
            confirmed.remove(mode)
    excess: dict[int, float] = {}
    for is_reply in (False, True):
        alike = [mode for mode in confirmed if (mode.boundary.side == "reply") == is_reply]
        excess |= ranking.excesses({m.id: (population.covers(m.boundary), population.failing(m)) for m in alike})
    with store.writing():
        for mode in own:
            modes.save(store, replace(mode, excess=excess.get(mode.id)))
    settings.put_analysis(store, "confusions", population.source, population.errors.confusions(population.results))


def up_to_date(store: Store, changes: Mapping[str, Any] = {}, retest: bool = False, again: bool = False) -> Store:
    """The session with current modes. They are computed in memory if it is read-only, or a worker is changing it.

    `changes` are to its settings. With `retest`, the modes that are due for another test get it. With `again`, so do
    they, and all are sought afresh.
    """
    if totals.stale_sources(store) or changes or retest or again:
        if store.read_only or locks.has_worker(store.path):
            store = store.scratch()
        if changes:
            settings.set_running(store, settings.running(store).updated(changes))
        if retest or again or changes.keys() & set(COLUMN_SETTINGS):
            groups.retest_due(store)
        refresh(store, again=again or "features" in changes)
    return store

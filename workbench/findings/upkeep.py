"""Keeps a session's modes in step with its verdicts. Nothing here calls the target."""

from collections.abc import Collection, Container, Mapping, Sequence
from dataclasses import replace
from typing import Any

from workbench.core.records import REFUSED, Result
from workbench.core.settings import COLUMN_SETTINGS
from workbench.findings import groups, populations, trials
from workbench.findings.populations.base import Population
from workbench.modes.candidates import Candidate, same_mode
from workbench.modes.features import identifier
from workbench.modes.mode import Basis, Mode
from workbench.modes.trial import Trial
from workbench.store import locks, modes, settings, totals
from workbench.store.file import Store

_GROWTH = 0.1  # modes are sought afresh once the failures have changed by this share


def is_fixed(mode: Mode, probing: bool = False) -> bool:
    """Whether its boundary is final. A probe can better a family's mode that was found on a baseline alone."""
    rough = probing and mode.family and mode.basis is not Basis.NEW_CASES
    return bool(mode.own or mode.merged_into or (mode.status == "confirmed" and not rough))


def find(
    population: Population, seen: Sequence[Result], mapped: Sequence[Candidate] = (), probing: bool = False
) -> list[Candidate]:
    """Stores as candidates the regions that a search mapped, and whatever else `seen` suggests.

    One that covers much the same cases as an earlier mode takes its id.
    """
    store = population.store
    earlier = [mode for mode in modes.every(store, merged=True) if mode.source == population.source]
    known = [*(mode for mode in earlier if is_fixed(mode, probing)), *(each.mode for each in mapped)]
    found = [*population.candidates(seen, known, "fail"), *population.candidates(seen, known, REFUSED)]
    if not any(each.mode.boundary.is_whole for each, _ in found):
        found = [*((each, population.covers(each.mode.boundary)) for each in mapped), *found]
    loose = [(mode, population.covers(mode.boundary)) for mode in earlier if not is_fixed(mode, probing)]
    candidates = []
    with store.writing():
        for candidate, rows in found:
            twin = same_mode(rows, [each for each in loose if each[0].counts == candidate.mode.counts])
            loose = [each for each in loose if each[0] is not twin]
            mode = replace(candidate.mode, id=twin.id if twin else 0)
            mode = replace(mode, id=modes.save(store, mode))
            trials.save(store, Trial(mode))
            if not mode.family:
                modes.set_cases(store, mode.id, "member", population.members(mode.boundary))
            candidates.append(replace(candidate, mode=mode))
        for mode, _ in loose:
            if not mode.inside.total and not mode.withdrawn:
                modes.drop_if_untouched(store, mode.id)
    return candidates


def _find_without_calls(population: Population) -> None:
    """Finds modes and tests them on held-out cases. With none to hold out, they stay candidates."""
    if not population.can_hold_out:
        find(population, population.results)
        return
    for candidate in find(population, population.not_held_out):
        trials.save(population.store, population.held_out_trial(candidate.mode))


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


def stale_sources(store: Store) -> list[str]:
    """The families and data sets whose verdicts have changed since their modes were last brought up to date."""
    seen = settings.get(store, "modes", {})
    return [source for source, mark in totals.fingerprints(store).items() if seen.get(source, [None])[0] != mark]


def refresh(store: Store, searched: Collection[str] = (), but: Container[str] = ()) -> None:
    """Brings the modes up to date for each source that changed. Those in `searched` have just had theirs found."""
    groups.refresh(store)
    seen, marks = settings.get(store, "modes", {}), totals.fingerprints(store)
    for source in dict.fromkeys([*(each for each in stale_sources(store) if each not in but), *searched]):
        population = populations.load(store, source)
        _withdraw_leaks(population)
        bad = sum(result.verdict != "pass" for result in population.results)
        before = seen.get(source, [None, None])[1]
        if source not in searched and (before is None or abs(bad - before) > _GROWTH * before):
            _find_without_calls(population)
            before = bad
        for mode in modes.every(store):
            if mode.source == source:
                described, members = population.described(mode), population.members(mode.boundary)
                with store.writing():
                    modes.save(store, described)
                    modes.set_cases(store, mode.id, "member", members)
        seen[source] = [marks.get(source), bad if source in searched else before]
    trials.decide_all(store)
    settings.put(store, "modes", seen)


def up_to_date(store: Store, changes: Mapping[str, Any] = {}, retest: bool = False) -> Store:
    """The session with current modes. They are computed in memory if it is read-only, or a worker is changing it.

    `changes` are to its settings. With `retest`, the modes that are due for another test get it.
    """
    if stale_sources(store) or changes or retest:
        if store.read_only or locks.has_worker(store.path):
            store = store.scratch()
        if changes:
            settings.set_running(store, settings.running(store).updated(changes))
        if retest or changes.keys() & set(COLUMN_SETTINGS):
            groups.retest_due(store)
        refresh(store)
    return store

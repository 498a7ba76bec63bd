"""Keeps a session's modes in step with its verdicts. Nothing here calls the target."""

from __future__ import annotations

from collections.abc import Collection, Container, Iterable, Sequence
from dataclasses import asdict, replace
from typing import Any

from workbench.core.investigation import NEW_CASES, REFUSED, Mode
from workbench.core.records import Result
from workbench.core.stats import Rate
from workbench.findings.population import DataSurvey, FamilySurvey, survey
from workbench.modes import confirm, held_out
from workbench.modes.candidates import Candidate, same_mode
from workbench.modes.confirm import Trial
from workbench.store import locks, modes, notebook, settings, totals
from workbench.store.file import Store

_GROWTH = 0.1  # modes are sought afresh once the failures have changed by this share


def is_fixed(mode: Mode, probing: bool = False) -> bool:
    """Whether its boundary is final. A probe can better a family's mode that was found on a baseline alone."""
    rough = probing and mode.family and mode.basis != NEW_CASES
    return bool(mode.own or mode.merged_into or (mode.status == "confirmed" and not rough))


def find(
    area: FamilySurvey | DataSurvey, seen: Sequence[Result], mapped: Sequence[Candidate] = (), probing: bool = False
) -> list[Candidate]:
    """Stores the regions that a search mapped, and whatever else `seen` suggests.

    A candidate that covers an earlier mode's ground takes its id.
    """
    store = area.store
    held = [mode for mode in modes.every(store, merged=True) if mode.source == area.source]
    fixed = [mode for mode in held if is_fixed(mode, probing)]
    known = [*fixed, *(each.mode for each in mapped)]
    found = [each for counts in ("fail", REFUSED) for each in area.find(seen, known, counts)]
    if not any(each.mode.rule == "True" for each, _ in found):
        found = [*((each, area.covers(each.mode)) for each in mapped), *found]
    loose = [(mode, area.covers(mode)) for mode in held if mode not in fixed]
    candidates = []
    with store.writing():
        for candidate, rows in found:
            earlier = same_mode(rows, [each for each in loose if each[0].counts == candidate.mode.counts])
            loose = [each for each in loose if each[0] is not earlier]
            mode = replace(candidate.mode, id=earlier.id if earlier else 0)
            mode = replace(mode, id=modes.save(store, mode))
            store_trial(store, Trial(mode))
            if isinstance(area, DataSurvey):
                modes.set_cases(store, mode.id, "member", area.ids(rows))
            candidates.append(replace(candidate, mode=mode))
        for mode, _ in loose:
            if not mode.inside.total:
                modes.drop_if_untouched(store, mode.id)
    return candidates


def store_trial(store: Store, trial: Trial) -> None:
    with store.writing():
        modes.save(store, trial.mode)
        modes.set_cases(store, trial.mode.id, "inside", (case.id for case in trial.inside))
        modes.set_cases(store, trial.mode.id, "outside", (case.id for case in trial.outside))


def _find_without_calls(area: FamilySurvey | DataSurvey) -> None:
    """Searched cases cannot test what they led to, so a searched family gets candidates only."""
    if isinstance(area, FamilySurvey) and any(result.origin != "baseline" for result in area.results):
        find(area, area.results)
        return
    is_held = held_out.held_out(area.cases if isinstance(area, DataSurvey) else (r.case for r in area.results))
    held = [result.case for result in area.results if is_held(result.case)]
    for candidate in find(area, [result for result in area.results if not is_held(result.case)]):
        inside = set(area.described(candidate.mode)[1])
        store_trial(area.store, held_out.trial(candidate.mode, held, inside, {case.id for case in held}))


def stale_sources(store: Store) -> list[str]:
    seen = settings.get(store, "modes", {})
    return [source for source, mark in totals.fingerprints(store).items() if seen.get(source, [None])[0] != mark]


def refresh(store: Store, searched: Collection[str] = (), also: Iterable[str] = (), but: Container[str] = ()) -> None:
    """Brings the modes up to date for each source that changed. Those in `searched` have just had theirs found."""
    seen, marks = settings.get(store, "modes", {}), totals.fingerprints(store)
    for source in dict.fromkeys([*(each for each in stale_sources(store) if each not in but), *searched, *also]):
        area = survey(store, source)
        bad = sum(result.verdict != "pass" for result in area.results)
        before = seen.get(source, [None, None])[1]
        if source not in searched and (before is None or abs(bad - before) > _GROWTH * before):
            _find_without_calls(area)
            before = bad
        for mode in modes.every(store):
            if mode.source == source:
                described, members = area.described(mode)
                with store.writing():
                    modes.save(store, described)
                    modes.set_cases(store, mode.id, "member", members)
        seen[source] = [marks.get(source), bad if source in searched else before]
    _decide(store)
    settings.put(store, "modes", seen)


def up_to_date(store: Store, encoder: str | None = None) -> Store:
    """The session with current modes. They are computed in memory if it is read-only, or a worker is changing it."""
    if stale_sources(store):
        if store.read_only or locks.has_worker(store.path):
            store = store.scratch()
        if encoder:
            settings.put(store, "run", settings.running(store).updated({"encoder": encoder}).dump())
        refresh(store)
    return store


def _decide(store: Store) -> None:
    before = modes.every(store, merged=True)
    with store.writing():
        for old, new in zip(before, confirm.decide(before), strict=True):
            if new != old:
                modes.save(store, new)
            if new.status != old.status:
                notebook.log(store, "mode", f"Mode {new.id} is {new.status}: {new.title}")


def as_json(store: Store, mode: Mode) -> dict[str, Any]:
    def side(rate: Rate) -> dict[str, Any]:
        return {"failed": rate.count, "total": rate.total, **(asdict(rate.estimate) if rate.total else {})}

    named = ("id", "title", "status", "family", "rule", "source", "counts", "why", "share", "p_value", "symptoms")
    return {name: getattr(mode, name) for name in (*named, "central", "pair", "label", "note")} | {
        "cases": modes.case_ids(store, mode.id, asked=True),
        "inside": side(mode.inside),
        "outside": side(mode.outside),
    }

"""Keeps the groups of a session's data sets, and redoes the trials that were fixed without them."""

from collections.abc import Sequence
from dataclasses import replace

from workbench.core.records import Case, originals
from workbench.findings import trials
from workbench.modes import grouping
from workbench.modes.mode import Mode
from workbench.modes.trial import FEWEST_GROUPS
from workbench.store import groups, modes, notebook, outcomes, results, settings
from workbench.store.file import Store

_REGROUPED = 0.02  # once this share of the cases have changed groups, the trials on them no longer stand
_CONTAMINATED = "It was found on cases from the very groups that tested it, and too few other groups are left."


def stale(store: Store, unasked: bool = False) -> list[str]:
    """The data sets with cases that have not been grouped: answered ones, or with `unasked` any."""
    column, found = settings.running(store).group, []
    for source in results.data_sets(store):
        size, stored = groups.size(store, source), settings.analysis(store, "groups", source)
        is_current = stored and stored["wanted"] == column and stored["cases"] in size[: 1 if unasked else 2]
        if not is_current and (size.answered or unasked):
            found.append(source)
    return found


def refresh(store: Store, unasked: bool = False) -> None:
    """Groups the cases of each stale data set. Cases that only wait to be asked are left out, unless `unasked`."""
    wanted = settings.running(store).group
    for source in stale(store, unasked):
        answered, before = outcomes.verdicts(store), settings.analysis(store, "groups", source)
        is_whole = unasked or bool(before and before["unasked"])
        cases = [case for case in results.cases(store, source) if not case.seed and (is_whole or case.id in answered)]
        chosen = grouping.choose_column(cases, wanted)
        leaders = grouping.leaders(cases, chosen.column)
        is_regrouped = before and _moved(cases[: before["cases"]], leaders) > _REGROUPED
        with store.writing():
            groups.set_leaders(store, source, leaders)
            made = {"wanted": wanted, "unasked": is_whole, "cases": len(cases)}
            settings.put_analysis(store, "groups", source, made | vars(chosen))
            if is_regrouped:
                _redo(store, [m for m in modes.every(store, merged=True) if m.source == source and m.inside.total])


def _moved(cases: Sequence[Case], leaders: dict[str, str]) -> float:
    return sum(case.group != leaders.get(case.id, case.id) for case in cases) / max(1, len(cases))


def retest_due(store: Store, unasked: bool = False) -> None:
    """Groups the cases, and tests again each mode that an earlier release confirmed without groups."""
    refresh(store, unasked)
    with store.writing():
        _redo(store, [mode for mode in modes.every(store, merged=True) if mode.retest_due])


def _redo(store: Store, tested: Sequence[Mode]) -> None:
    """Cuts each trial down to the groups that played no part in finding its mode, and has modes sought afresh."""
    for mode in tested:
        answered = [result.case for result in results.first_results(store, mode.source)]
        sides = {side: set(modes.case_ids(store, mode.id, side)) for side in ("inside", "outside")}
        in_trial = {case.original for case in answered if any(case.id in ids for ids in sides.values())}
        last = max((at for at, case in enumerate(answered) if case.id in in_trial), default=-1)
        seen = {case.group for case in originals(answered[: last + 1]) if case.original not in in_trial}
        fair = {side: [c for c in answered if c.id in ids and c.group not in seen] for side, ids in sides.items()}
        is_spoilt = any(
            len({case.group for case in fair[side]}) < min(FEWEST_GROUPS, len(ids)) for side, ids in sides.items()
        )
        modes.save(store, replace(mode, retest_due=False, withdrawn=_CONTAMINATED if is_spoilt else mode.withdrawn))
        modes.set_cases(store, mode.id, "inside", (case.id for case in fair["inside"]))
        modes.set_cases(store, mode.id, "outside", (case.id for case in fair["outside"]))
        notebook.log(store, "mode", f"Tested mode {mode.id} again, with each group counted once")
        settings.forget_modes(store, mode.source)
    if tested:
        trials.decide_all(store)

"""One mode for one cause: withdraws the modes that say nothing of their own, and counts each failure once."""

from collections.abc import Sequence

from workbench.modes import overlaps
from workbench.modes.features import identifier
from workbench.modes.findings import Findings
from workbench.modes.mode import Mode
from workbench.modes.populations.base import Population
from workbench.modes.testing.decision import decide_all


def withdraw_leaks(population: Population, findings: Findings) -> None:
    """Withdraws each mode that was fitted to a column which has since been set aside."""
    findings.set_aside[population.source] = population.set_aside
    columns = {identifier(name): why for name, why in population.set_aside.items()}
    for mode in findings.ranked(population.source):
        if (named := [name for name in mode.boundary.names if name in columns]) and not mode.claim.own:
            why = f"Its rule names {named[0]}, which is set aside as {columns[named[0]]}."
            findings.put(mode.with_test(withdrawn=why, status="rejected"))


def rank(population: Population, findings: Findings, may_withdraw: bool) -> None:
    """Gives each confirmed mode its excess of failures, by which modes are ordered.

    If it `may_withdraw`, the modes that sharper ones account for are first withdrawn. All must have been described.
    """
    own = [m for m in decide_all(findings) if m.source == population.source and not m.notes.merged_into]
    confirmed = [mode for mode in own if mode.is_confirmed]
    for mode in sorted(confirmed, key=lambda mode: mode.test.inside.value) if may_withdraw else ():
        if not mode.claim.own and (sharper := _absorber(population, findings, mode, confirmed)):
            findings.put(mode.with_test(withdrawn=f"Mode {sharper.id} accounts for its failures better."))
            confirmed.remove(mode)
    excess: dict[int, float] = {}
    for needs_reply in (False, True):  # a failure counts once for where it happens, and once for what goes wrong
        alike = [mode for mode in confirmed if mode.boundary.needs_reply == needs_reply]
        excess |= overlaps.excesses({m.id: (population.covers(m.boundary), population.failing(m)) for m in alike})
    for mode in own:
        findings.put(findings.modes[mode.id].with_description(excess=excess.get(mode.id)))
    findings.confusions[population.source] = population.errors.confusions(population.results)


def _absorber(population: Population, findings: Findings, mode: Mode, confirmed: Sequence[Mode]) -> Mode | None:
    """The confirmed mode that accounts for this one's failures better, if there is one."""
    if mode.boundary.needs_reply:
        members = {each.id: set(findings.members[each.id]) for each in confirmed}
        if placed := overlaps.place_of_error(mode, confirmed, members):
            return placed
    elif population.has_episodes:
        rows = {each.id: population.covers(each.boundary) for each in confirmed if each.counts == mode.counts}
        if better := overlaps.better_fit(mode.id, rows, population.failing(mode)):
            return next(each for each in confirmed if each.id == better)
    inside, outside = ([r for r in population.results if r.case.id in ids] for ids in findings.trial_of(mode))
    return overlaps.absorber(mode, inside, outside, confirmed, population.contains)

"""A person's changes to the boundaries of modes. A changed boundary is a new claim, and must be tested again."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from workbench.cases import rules
from workbench.core.errors import WorkbenchError
from workbench.core.investigation import Mode
from workbench.core.text import counted
from workbench.findings.population import DataSurvey, survey
from workbench.findings.upkeep import store_trial
from workbench.modes.candidates import Candidate
from workbench.modes.confirm import Trial, sizes
from workbench.runs import control
from workbench.session.triage import Decision
from workbench.store import modes, notebook
from workbench.store.file import Store

UNMEASURED = 0.7, 0.3  # the rates assumed in planning the test of a boundary that the user drew


def redraw(store: Store, mode: Mode, rule: str) -> Decision:
    area = survey(store, mode.source)
    redrawn = replace(mode, rule=rules.validate(rule, area.names))
    if not area.covers(redrawn).any():
        raise WorkbenchError(f"The rule {rule!r} matches nothing in {mode.source}.", "Widen it.")
    return _replace(store, [mode], redrawn, f"Changed the rule of mode {mode.id} to {rule}")


def merge(store: Store, chosen: Sequence[Mode]) -> Decision:
    if len(chosen) < 2 or len({(mode.source, mode.counts) for mode in chosen}) > 1:
        raise WorkbenchError("A merge needs two or more modes of one family or data set.", "Mark them with Space.")
    first = min(chosen, key=lambda mode: mode.id)
    rule = " or ".join(f"({mode.rule})" for mode in chosen) if all(mode.rule for mode in chosen) else None
    others = ", ".join(str(mode.id) for mode in chosen if mode is not first)
    return _replace(store, chosen, replace(first, rule=rule), f"Merged mode {others} into mode {first.id}")


def _replace(store: Store, old: Sequence[Mode], new: Mode, summary: str) -> Decision:
    kept = next(mode for mode in old if mode.id == new.id)
    cases = {role: modes.case_ids(store, kept.id, role) for role in modes.ROLES}
    absorbed = [mode.id for mode in old if mode.id != new.id]
    area = survey(store, new.source)
    with store.writing():
        if isinstance(area, DataSurvey) and not new.rule:
            modes.set_cases(store, new.id, "member", [case for mode in old for case in modes.case_ids(store, mode.id)])
        why = "Its boundary was changed, so it needs a new test."
        new = replace(new, own=True, status="candidate", p_value=None, why=why, share=float(area.covers(new).mean()))
        described, members = area.described(new)
        store_trial(store, Trial(described))
        modes.set_cases(store, new.id, "member", members)
        for each in absorbed:
            modes.annotate(store, each, "merged_into", new.id)

    def revert() -> None:
        # The change is slow enough to be made on a thread's connection, which will have closed by now.
        with Store.open(store.path) as again, again.writing():
            modes.save(again, kept)
            for role, ids in cases.items():
                modes.set_cases(again, kept.id, role, ids)
            for each in absorbed:
                modes.annotate(again, each, "merged_into", None)
            notebook.log(again, "decision", f"Undid: {summary}")

    notebook.log(store, "decision", summary)
    return Decision(summary, revert)


def retest(store: Store, mode: Mode, budget: int) -> int:
    """A new test replaces the old one, so one that could ask nothing is refused."""
    planned = [Candidate(mode, *UNMEASURED)]
    if mode.family and not sizes(planned, budget)[0]:
        least = next(calls for calls in count(budget) if sizes(planned, calls)[0])
        raise WorkbenchError(f"A test cannot be made of {counted(budget, 'call')}.", f"Give it at least {least}.")
    return control.submit(store, "retest", {"mode": mode.id}, budget)

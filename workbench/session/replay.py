"""Starts a session that puts another session's cases, modes and hypotheses to a new target."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

from workbench.checks import conduct
from workbench.checks.attempt import WITHDRAWN
from workbench.checks.verdict import checker_for
from workbench.core.errors import WorkbenchError
from workbench.core.investigation import Mode
from workbench.core.records import Result
from workbench.core.settings import ModelSettings, Role
from workbench.core.stats import Rate
from workbench.findings import upkeep
from workbench.modes import confirm
from workbench.runs import control
from workbench.session import setup, trust
from workbench.store import modes, notebook, outcomes, results, settings, vectors
from workbench.store.file import Store

_FOR_REGRESSIONS = 0.15  # of a budget that is too small for every old case
_OF_THE_OLD_TARGET = ("max_cost", "cluster")


def start(old_path: Path, new_path: Path, changes: setup.Changes, budget: int | None = None) -> Store:
    """The new session, with its replay queued. It inherits every setting that `changes` leaves alone."""
    if new_path.exists():
        raise WorkbenchError(
            f"{new_path} already exists, and a replay never overwrites a session.",
            f"Give a new path, or finish a paused replay with `workbench resume {new_path}`.",
        )
    with Store.open(old_path, read_only=True) as opened:
        inherited = _inherited(opened, changes)
        asked = _replayable(opened, inherited)
        with upkeep.up_to_date(opened.twin()) as old:
            new = setup.prepare(new_path, inherited)
            with new.writing():
                _carry_over(old, new, asked, budget)
    return new


def _inherited(old: Store, changes: setup.Changes) -> setup.Changes:
    """What comes from the old file is as untrusted as that file, though it will be stored as if it had been typed."""
    if "model" not in changes.models.get("target", {}) and not settings.model(old):
        raise WorkbenchError(f"{old.path} has no target to inherit.", "Give the new one with --model.")
    roles: tuple[Role, ...] = ("target", "judge")
    models: dict[Role, ModelSettings] = {}
    for role in roles:
        given, before = changes.models.get(role, {}), settings.model(old, role)
        if before and given.get("model", before.model) != before.model:
            before = before.updated({"price": ()})
        if model := setup.changed(before, given):
            trust.agree(setup.typed_demands(model, given))
            trust.require(old, trust.of_model(model))
            models[role] = model
    kept = {name: value for name, value in settings.running(old).dump().items() if name not in _OF_THE_OLD_TARGET}
    if "checker" not in changes.run:
        trust.require(old, trust.of_checker(kept["checker"]))
    return setup.Changes({role: vars(model) for role, model in models.items()}, {**kept, **changes.run})


def _replayable(old: Store, changes: setup.Changes) -> list[Result]:
    """Cases in doubt stay behind. So do contradictions, whose reference is the old target's own reply."""
    suspect = {name for name, family in settings.families(old).items() if family.provenance.get("suspect")}
    asked = [
        result
        for result in results.first_results(old)
        if result.case.check not in conduct.PAIRED
        and result.checked.symptom not in WITHDRAWN
        and result.case.family not in suspect
    ]
    if not asked:
        raise WorkbenchError(f"{old.path} has no answered cases to replay.", "Take a baseline or probe there first.")
    if not changes.run["rubric"] and not any(checker_for(result.case, changes.run["checker"]) for result in asked):
        raise WorkbenchError(
            f"The cases of {old.path} have no references, so no new reply could be checked.",
            "Give --checker, or --rubric with --judge.",
        )
    return asked


def _carry_over(old: Store, new: Store, asked: Sequence[Result], budget: int | None) -> None:
    for family in settings.families(old).values():
        settings.put_family(new, family.name, family.toml, family.provenance)
        settings.set_level(new, family.name, family.level)
    vectors.keep(new, vectors.every(old))
    hypotheses = notebook.hypotheses(old)
    cited = {each.experiment.get("scope", {}).get("mode") for each in hypotheses if each.experiment}
    carried = [mode for mode in modes.every(old) if mode.status == "confirmed" or mode.id in cited]
    tested = {each for mode in carried if not mode.family for each in modes.trial_ids(old, mode.id)}
    chosen = _within(budget, asked, carried, tested, Random(settings.running(new).seed))
    for result in chosen:
        # The old tree's regions mean nothing here, but it still matters which cases were drawn uniformly.
        results.add_case(new, result.case, result.origin, result.leaf if result.is_uniform else None)
    answered = outcomes.verdicts(old)
    for source in results.data_sets(old):
        for case in results.cases(old, source):
            if case.id not in answered and case.check not in conduct.PAIRED:
                results.add_case(new, case, "pool")
    for mode in carried:
        _carry_mode(old, new, mode)
    for each in hypotheses:
        evidence = tuple(e for e in each.evidence if e.kind == "case" or (e.kind == "mode" and _has(carried, e.ref)))
        notebook.add(new, replace(each, outcome="open", evidence=evidence))
    passed = [result.case.id for result in chosen if result.verdict == "pass"]
    settings.put_analysis(new, "replay", "", {"passed": passed})
    spec = {"of": old.path.name, "modes": [mode.id for mode in carried], "capped": budget is not None}
    run = control.submit(new, "replay", spec, budget or len(chosen))
    results.plan(new, run, (result.case for result in chosen), "pool")


def _has(carried: Sequence[Mode], mode_id: str) -> bool:
    return any(str(mode.id) == mode_id for mode in carried)


def _within(
    budget: int | None, asked: Sequence[Result], carried: Sequence[Mode], tested: set[str], rng: Random
) -> list[Result]:
    """The old cases that the budget has room for, in their order. Old verdicts play no part in the choice."""
    drawn = [mode for mode in carried if mode.family]
    room = len(asked) if budget is None else budget - confirm.full_cost(drawn, most=budget // 2)
    if room >= len(asked):
        return list(asked)
    room -= round(_FOR_REGRESSIONS * room) * any(result.case.family for result in asked)

    def urgency(at: int) -> int:
        return 0 if asked[at].case.id in tested else {"baseline": 1, "confirmation": 2}.get(asked[at].origin, 3)

    return [asked[at] for at in sorted(sorted(rng.sample(range(len(asked)), len(asked)), key=urgency)[:room])]


def _carry_mode(old: Store, new: Store, mode: Mode) -> None:
    """It keeps its id and its boundary. In a data set it keeps its held-out cases too, as no others can be drawn."""
    untested = replace(mode, status="candidate", why="", p_value=None, inside=Rate(), outside=Rate(), own=True)
    modes.add_as_is(new, untested)
    if not mode.family:
        for role in modes.ROLES:
            modes.set_cases(new, mode.id, role, modes.case_ids(old, mode.id, role))

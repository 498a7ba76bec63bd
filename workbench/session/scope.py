"""The cases that an experiment is about: a mode, or a rule over a family or over the data."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice
from random import Random

from workbench.cases import rules
from workbench.cases.features import rule_values
from workbench.core.errors import WorkbenchError
from workbench.core.findings import Mode
from workbench.core.records import Case
from workbench.core.settings import Stored
from workbench.modes import held_out
from workbench.modes.space import draw_where
from workbench.session import families
from workbench.store import modes, results, settings
from workbench.store.file import Store


@dataclass(frozen=True)
class Scope(Stored):
    family: str | None = None
    rule: str | None = None
    mode: int | None = None

    def __str__(self) -> str:
        return f"mode {self.mode}" if self.mode else f"{self.family or 'the data'} where {self.rule}"


def find_mode(store: Store, mode_id: int) -> Mode:
    found = {mode.id: mode for mode in modes.every(store)}
    if mode_id not in found:
        raise WorkbenchError(f"There is no mode {mode_id}.", f"`workbench modes {store.path}` lists them.")
    return found[mode_id]


def resolved(store: Store, scope: Scope) -> Scope:
    """The scope with its mode's rule filled in, or the error in it."""
    if scope.mode:
        mode = find_mode(store, scope.mode)
        return Scope(mode.family, mode.rule, mode.id)
    if not scope.rule:
        raise WorkbenchError("An experiment needs a place to look.", "Give --mode ID, or --rule EXPR with --in FAMILY.")
    if scope.family:
        return Scope(scope.family, rules.validate(scope.rule, families.current(store, scope.family).names))
    names = {name: None for case in _data(store)[:2000] for name in rule_values(case)}
    if not names:
        held = ", ".join(settings.families(store)) or "none"
        raise WorkbenchError(
            "The session has no data set for the rule to be over.", f"Name a family with --in; it has {held}."
        )
    return Scope(None, rules.validate(scope.rule, names))


def _data(store: Store) -> list[Case]:
    return [case for source in results.data_sets(store) for case in results.cases(store, source)]


def is_inside(store: Store, scope: Scope, cases: list[Case]) -> list[bool]:
    if not scope.rule:
        members = set(modes.case_ids(store, scope.mode or 0))
        return [case.id in members for case in cases]
    held = rules.holds(scope.rule, [rule_values(case) for case in cases])
    return [inside and case.family == scope.family for case, inside in zip(cases, held, strict=True)]


def draw(
    store: Store, scope: Scope, count: int, rng: Random, inside: bool = True, but: Collection[str] = ()
) -> list[Case]:
    """Cases from one side, picked without regard to any verdict: unasked ones first, and one for each seed."""
    if scope.family:
        family, known = families.current(store, scope.family), results.known_ids(store)
        fresh = list(islice(draw_where(family, scope.rule or "True", rng, {*known, *but}, inside), count))
        taken = {*but, *(case.id for case in fresh)}
        return fresh + list(islice(draw_where(family, scope.rule or "True", rng, taken, inside), count - len(fresh)))
    cases = _data(store)
    if scope.mode:
        cases = results.cases(store, find_mode(store, scope.mode).source)
        cases = list(filter(held_out.held_out(cases), cases))
    asked = results.outcomes(store)
    side = [
        c
        for c, held in zip(cases, is_inside(store, scope, cases), strict=True)
        if held == inside and c.cluster not in but
    ]
    ordered = sorted(rng.sample(side, len(side)), key=lambda case: (case.move is not None, case.id in asked))
    by_seed: dict[str, Case] = {}
    for case in ordered:
        by_seed.setdefault(case.cluster, case)
    return list(by_seed.values())[:count]

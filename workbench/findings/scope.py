"""The cases that an experiment is about: a mode, or a rule over a family or over the data."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from random import Random

from workbench.cases import rules
from workbench.cases.features import rule_values
from workbench.core.errors import WorkbenchError
from workbench.core.investigation import Mode
from workbench.core.records import Case
from workbench.core.settings import Stored
from workbench.findings import families
from workbench.modes import held_out
from workbench.modes.space import draw_where
from workbench.store import modes, outcomes, results, settings
from workbench.store.file import Store

EVERYWHERE = "True"
_SAMPLED = 2_000  # the cases of a data set whose columns a rule may name


@dataclass(frozen=True)
class Scope(Stored):
    family: str | None = None
    rule: str | None = None
    mode: int | None = None
    source: str | None = None  # a mode's data set; a rule of the user's is over all of them
    counts: str = "fail"

    def __str__(self) -> str:
        where = "" if self.rule == EVERYWHERE else f" where {self.rule}"
        return f"mode {self.mode}" if self.mode else f"{self.family or 'the data'}{where}"


def find_mode(store: Store, mode_id: int) -> Mode:
    found = {mode.id: mode for mode in modes.every(store)}
    if mode_id not in found:
        raise WorkbenchError(f"There is no mode {mode_id}.", f"`workbench modes {store.path}` lists them.")
    return found[mode_id]


def resolved(store: Store, scope: Scope) -> Scope:
    """The scope with its mode's rule filled in, or the error in it."""
    if scope.mode:
        mode = find_mode(store, scope.mode)
        return Scope(mode.family, mode.rule, mode.id, mode.source, mode.counts)
    if not scope.rule:
        raise WorkbenchError("An experiment needs a place to look.", "Give --mode ID, or --rule EXPR with --in FAMILY.")
    if scope.family:
        return Scope(scope.family, rules.validate(scope.rule, families.current(store, scope.family).names))
    names = {
        name: None
        for source in results.data_sets(store)
        for case in results.cases(store, source)[:_SAMPLED]
        for name in rule_values(case)
    }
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
    belongs = [case.family == scope.family and scope.source in (None, case.source) for case in cases]
    return [inside and own for inside, own in zip(held, belongs, strict=True)]


def draw(
    store: Store, scope: Scope, count: int, rng: Random, inside: bool = True, but: Collection[str] = ()
) -> list[Case]:
    """Cases from one side, picked without regard to any verdict: unasked ones first, and one for each seed."""
    if scope.family:
        return _from_family(store, scope.family, scope.rule or EVERYWHERE, count, rng, inside, but)
    cases = results.cases(store, scope.source) if scope.mode else _data(store)
    if scope.mode:
        cases = list(filter(held_out.held_out(cases), cases))
    asked = outcomes.verdicts(store)
    side = [
        c
        for c, held in zip(cases, is_inside(store, scope, cases), strict=True)
        if held == inside and c.group not in but
    ]
    ordered = sorted(rng.sample(side, len(side)), key=lambda case: (case.move is not None, case.id in asked))
    by_seed: dict[str, Case] = {}
    for case in ordered:
        by_seed.setdefault(case.group, case)
    return list(by_seed.values())[:count]


def _from_family(
    store: Store, name: str, rule: str, count: int, rng: Random, inside: bool, but: Collection[str]
) -> list[Case]:
    if not count or (rule == EVERYWHERE and not inside):
        return []
    known, fresh, old = results.known_ids(store), list[Case](), list[Case]()
    for case in draw_where(families.current(store, name), rule, rng, but, inside):
        (old if case.id in known else fresh).append(case)
        if len(fresh) == count:
            break
    return (fresh + old)[:count]

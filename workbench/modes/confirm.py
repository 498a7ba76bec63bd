"""Tests frozen modes on cases that played no part in finding them."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from random import Random

from workbench.cases import draws, rules
from workbench.cases.family import Family
from workbench.core import stats
from workbench.core.investigation import NEW_CASES, Mode
from workbench.core.records import Case
from workbench.core.settings import LEVEL
from workbench.modes.candidates import Candidate
from workbench.modes.space import Space, draw_where

FEWEST = 8  # with fewer cases on a side, even a clear mode would often be rejected
_ENOUGH = 24
_MOST = 60
_LOW_BACKGROUND = 0.2
PAIR_CALLS = 2
_CONTROLS = 1.5  # the control cases for each case inside; one family's modes share them


@dataclass(frozen=True)
class Trial:
    """A mode with the cases that will decide it. They are fixed before any is asked."""

    mode: Mode
    inside: Sequence[Case] = ()
    outside: Sequence[Case] = ()


def hardness(failing: stats.Rate) -> float:
    """How many times the usual number of cases a mode's test needs, in a family that fails this often all over."""
    usual = stats.cases_needed(0.8, _LOW_BACKGROUND)
    return min(3, max(1, stats.cases_needed(0.8, min(0.7, failing.count / (failing.total + 5))) / usual))


def _usual_size(budget: int) -> int:
    return min(_ENOUGH, max(10, budget // 200))


def reserve(budget: int, modes: float, sources: int) -> int:
    """The calls to keep back from a search for confirming this many modes in this many sources."""
    usual, ample = (modes * (each + PAIR_CALLS) + sources * each * _CONTROLS for each in (_usual_size(budget), _ENOUGH))
    # A few modes get ample tests, which cost little beside the search.
    return round(min(0.4 * budget, max(usual, min(ample, 0.15 * budget))))


def early_controls(budget: int, calls: int, sources: int) -> int:
    """The control cases that each source is sure to need, out of the calls that are left."""
    return min(round(_usual_size(budget) * _CONTROLS), calls // (3 * max(1, sources)))


def full_cost(modes: Sequence[Mode], most: int | None = None) -> int:
    """The calls that give each of these modes an ample test."""
    each = 3 * _ENOUGH // 2
    calls = round(len(modes) * (each + PAIR_CALLS) + len({mode.source for mode in modes}) * each * _CONTROLS)
    return calls if most is None else min(calls, most)


def sizes(candidates: Sequence[Candidate], calls: int, early: Mapping[str, int] | None = None) -> list[int]:
    """The cases to draw inside each candidate. The widest come first, and those that the calls cannot cover get 0.

    `early` gives the control cases that each source has already drawn out of these calls.
    """

    def cost(counts: Sequence[int]) -> float:
        controls: dict[str, float] = dict(early or {})
        for candidate, count in zip(candidates, counts, strict=True):
            if candidate.mode.rule != "True":
                controls[candidate.mode.source] = max(controls.get(candidate.mode.source, 0), round(count * _CONTROLS))
        return sum(counts) + PAIR_CALLS * sum(map(bool, counts)) + sum(controls.values())

    # The rate seen while searching flatters a mode, so its test is planned for a smaller gap.
    needed = [min(_MOST, stats.cases_needed(0.9 * each.inside_rate, each.outside_rate + 0.05)) for each in candidates]
    counts = [0] * len(candidates)
    for at in sorted(range(len(candidates)), key=lambda at: -candidates[at].mode.share * candidates[at].inside_rate):
        counts[at] = max(FEWEST, needed[at] // 2)
        if cost(counts) > calls:
            counts[at] = 0
    while growing := [at for at, count in enumerate(counts) if 0 < count < max(_ENOUGH, 2 * needed[at])]:
        neediest = min(growing, key=lambda at: counts[at] / needed[at])
        counts[neediest] += 1
        if cost(counts) > calls:
            counts[neediest] -= 1
            break
    return counts


def draw_trials(
    family: Family,
    sized: Sequence[tuple[Mode, int]],
    known: Container[str],
    rng: Random,
    early: Sequence[Case] = (),
    space: Space | None = None,
) -> list[Trial]:
    """New draws inside each of one family's modes, and a control sample that they share.

    `early` are even draws that played no part in finding any mode. Each serves on whichever side it falls. The
    spare rows of the search's `space` save drawing afresh.
    """
    controls, more, trials = list(early), draws.distinct_cases(family, rng, known), []
    for mode, count in sized:
        rule, wanted = mode.rule or "", round(count * _CONTROLS) * (mode.rule != "True")
        held = rules.holds(rule, [case.values for case in controls]) if count else []
        while held.count(False) < wanted and len(controls) < 40 * wanted and (drawn := list(islice(more, wanted))):
            controls += drawn
            held += rules.holds(rule, [case.values for case in drawn])
        inside = [case for case, is_in in zip(early, held, strict=False) if is_in]
        fresh = chain(space.spare_cases(rule) if space and count else (), draw_where(family, rule, rng, known))
        inside += islice(_unknown(fresh, known), max(0, count - len(inside)))
        outside = [case for case, is_in in zip(controls, held, strict=False) if inside and not is_in]
        kept = max(wanted, held[: len(early)].count(False))
        trials.append(Trial(replace(mode, basis=NEW_CASES, why=_untested(count, inside)), inside, outside[:kept]))
    return trials


def _unknown(cases: Iterable[Case], known: Container[str]) -> Iterator[Case]:
    seen: set[str] = set()
    for case in cases:
        if case.id not in known and case.id not in seen:
            seen.add(case.id)
            yield case


def _untested(count: int, cases: Sequence[Case]) -> str:
    if not count:
        return "The budget was too small to test it. Probe again with more."
    return "" if cases else "Every case inside it has been asked, so none is left to test it on."


def p_value(mode: Mode) -> float | None:
    """A mode that covers its whole family has no outside, so its claim is that most cases fail."""
    if not mode.inside.total:
        return None
    return stats.p_above(mode.inside, 0.5) if mode.rule == "True" else stats.p_greater(mode.inside, mode.outside)


def decide(modes: Sequence[Mode]) -> list[Mode]:
    """Confirms or rejects every tested mode, with false discoveries controlled over all of them."""
    tested: Mapping[int, float] = {mode.id: p for mode in modes if (p := p_value(mode)) is not None}
    stands = dict(zip(tested, stats.discoveries(list(tested.values())), strict=True))

    def decided(mode: Mode) -> Mode:
        if mode.id not in tested:
            return replace(mode, status="candidate", p_value=None, why=mode.why or "Not tested yet. `probe` tests it.")
        p = tested[mode.id]
        test = f"p = {p:.2g}, with false discoveries held to {LEVEL:.0%} over {len(tested)} tested"
        if stands[mode.id]:
            return replace(mode, status="confirmed", p_value=p, why=f"It held on {mode.basis}: {test}.")
        if mode.inside.total < FEWEST / 2 or (mode.outside.total < FEWEST / 2 and mode.rule != "True"):
            return replace(mode, status="candidate", p_value=p, why=f"Too few verified {mode.basis} to decide.")
        return replace(mode, status="rejected", p_value=p, why=f"The gap on {mode.basis} could be chance: {test}.")

    return [decided(mode) for mode in modes]

"""Finds a population's candidate modes, and stores them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import compress

from workbench.core.records import REFUSED, Result
from workbench.findings import trials
from workbench.findings.populations.base import Found, Population
from workbench.findings.populations.data import DataPopulation
from workbench.modes.candidates import Candidate, same_mode
from workbench.modes.grid import overlap
from workbench.modes.mode import MISS, Basis, Mode, hit
from workbench.modes.rule_search.rule_list import Aim
from workbench.modes.trial import Trial
from workbench.store import modes

SMALL = 600  # groups. With fewer, the half that is not held out misses weaknesses that the whole would show.
_MANY_TASKS = 2_000
_THE_SAME = 0.9
_OF_A_SMALL_LOG = Aim(least_worth=2)


def is_fixed(mode: Mode, probing: bool = False, again: bool = False) -> bool:
    """Whether its boundary is final. A probe, or a search made `again`, can better one that new draws did not test."""
    rough = ((probing and mode.is_drawn) or again) and mode.basis is not Basis.NEW_CASES
    return bool(mode.own or mode.merged_into or (mode.status == "confirmed" and not rough))


def _of_source(population: Population) -> list[Mode]:
    return [mode for mode in modes.every(population.store, merged=True) if mode.source == population.source]


def find(
    population: Population,
    seen: Sequence[Result],
    mapped: Sequence[Candidate] = (),
    probing: bool = False,
    again: bool = False,
) -> list[Candidate]:
    """Stores as candidates the regions that a search mapped, and whatever else `seen` suggests about the prompts."""
    earlier = [mode for mode in _of_source(population) if mode.boundary.side != "reply"]
    known = [*(mode for mode in earlier if is_fixed(mode, probing, again)), *(each.mode for each in mapped)]
    found = [*population.candidates(seen, known, "fail"), *population.candidates(seen, known, REFUSED)]
    if not any(each.mode.boundary.is_whole for each, _ in found):
        found = [*((each, population.covers(each.mode.boundary)) for each in mapped), *found]
    return _store(population, found, [mode for mode in earlier if not is_fixed(mode, probing, again)])


def _store(population: Population, found: Iterable[Found], loose: Sequence[Mode], drop: bool = True) -> list[Candidate]:
    """Stores the candidates. One that covers much the same cases as a `loose` mode takes its id and its place."""
    store, found, candidates = population.store, list(found), []
    left = [(mode, population.covers(mode.boundary)) for mode in loose]
    with store.writing():
        for candidate, rows in found:
            twin = same_mode(rows, [each for each in left if each[0].counts == candidate.mode.counts])
            left = [each for each in left if each[0] is not twin]
            mode = replace(candidate.mode, id=twin.id if twin else 0, heading=population.phrasing.title(candidate.mode))
            mode = replace(mode, id=modes.save(store, mode))
            trials.save(store, Trial(mode))
            if not mode.family:
                modes.set_cases(store, mode.id, "member", population.members(mode.boundary))
            candidates.append(replace(candidate, mode=mode))
        for mode, _ in left:
            if drop and not mode.inside.total and not mode.withdrawn:
                modes.drop_if_untouched(store, mode.id)
    return candidates


def in_prompts(population: Population, again: bool = False) -> None:
    """Finds modes and tests them on held-out cases. With none to hold out, they stay candidates."""
    if not population.can_hold_out:
        find(population, population.results)
        return
    for candidate in find(population, population.not_held_out, again=again):
        trials.save(population.store, population.held_out_trial(candidate.mode))


def in_records(population: Population, again: bool = False) -> None:
    """Finds and tests the modes that no probe seeks: the reply's, and a family's on the user's features."""
    seen = [result for result in population.even if not population.split.holds_out(result.case.group)]
    earlier = _of_source(population)
    loose = [mode for mode in earlier if mode.counts == MISS and not is_fixed(mode, again=again)]
    known = [mode for mode in earlier if mode.status == "confirmed" and mode not in loose]
    found = _store(population, population.in_replies(seen, known), loose)
    untested = [mode for mode in earlier if mode.counts != MISS and not is_fixed(mode)]
    found += _store(population, population.by_own_features(seen, known), untested, drop=False)
    for candidate in found:
        trials.save(population.store, population.recorded_trial(candidate.mode))


def in_the_held_out_part(population: Population) -> None:
    """Seeks modes among the held-out episodes too, and tests them on the others, as a log has few tasks."""
    if not population.has_episodes or len({result.case.group for result in population.results}) > _MANY_TASKS:
        return
    is_held = [population.split.holds_out(result.case.group) for result in population.results]
    others = sorted(
        (r.case for r, held in zip(population.results, is_held, strict=True) if not held), key=lambda c: c.id
    )
    earlier = [mode for mode in _of_source(population) if mode.counts == "fail"]
    for candidate, rows in population.candidates(list(compress(population.results, is_held)), [], "fail"):
        alike = [mode for mode in earlier if overlap(rows, population.covers(mode.boundary)) >= _THE_SAME]
        if not any(mode.status == "confirmed" or mode.own or mode.withdrawn for mode in alike):
            (stored,) = _store(population, [(candidate, rows)], [m for m in alike if not is_fixed(m)], drop=False)
            trials.save(population.store, Trial.on(stored.mode, others, Basis.HELD_OUT, {case.id for case in others}))


def in_all_of_a_small_log(population: Population) -> None:
    """Adds what all of a small data set's results suggest. No case is left to test these, so they stay candidates."""
    is_small = len({r.case.group for r in population.results}) < SMALL and len(population.results) < 2 * SMALL
    if not (is_small and isinstance(population, DataPopulation)):
        return
    standing = [mode for mode in _of_source(population) if mode.status != "rejected"]
    for candidate, rows in population.candidates(population.results, standing, "fail", _OF_A_SMALL_LOG):
        if candidate.mode.boundary.is_topic:
            continue
        members = set(population.members(candidate.mode.boundary))
        hits = [hit(result) for result in population.results if result.case.id in members]
        why = (
            f"{hits.count(True)} of its {len(hits) - hits.count(None)} cases fail, and {candidate.outside_rate:.0%} of "
            "the rest. But it took all of this small log to find that, so only new cases could test it."
        )
        mode = replace(candidate.mode, basis=Basis.ALL_SEEN, why=why)
        _store(population, [(replace(candidate, mode=mode), rows)], ())

"""Proposes modes. Each function picks the results that a search may see, and adds what they suggest to the findings."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from workbench.core.records import REFUSED, Result
from workbench.modes import suggestions
from workbench.modes.boundary import Boundary
from workbench.modes.candidates import Candidate, same_mode
from workbench.modes.findings import Findings
from workbench.modes.mode import MISS, Basis, Mode, hit
from workbench.modes.populations.base import Population
from workbench.modes.populations.data import DataPopulation
from workbench.modes.rules import listed
from workbench.modes.rules.drawn.grid import overlap
from workbench.modes.rules.rule_list import Aim
from workbench.modes.suggestions import Suggestion
from workbench.modes.testing.trial import Trial

SMALL = 600  # groups. With fewer, the half that is not held out misses weaknesses that the whole would show.
_MANY_TASKS = 2_000
_THE_SAME = 0.9
_OF_A_SMALL_LOG = Aim(least_worth=2)


def is_final(mode: Mode, probing: bool = False, again: bool = False) -> bool:
    """Whether a mode's boundary must stay as it is: the user or a replay gave it, it was merged, or it is confirmed.

    A confirmed mode that was not tested on new cases may still be refitted: by a search made `again`, or by a probe if
    cases can be drawn inside it.
    """
    is_rough = ((probing and mode.is_drawn) or again) and mode.test.basis is not Basis.NEW_CASES
    return bool(mode.claim.own or mode.notes.merged_into or (mode.is_confirmed and not is_rough))


def in_prompts(
    population: Population,
    findings: Findings,
    seen: Sequence[Result],
    mapped: Sequence[Candidate] = (),
    probing: bool = False,
    again: bool = False,
) -> list[Candidate]:
    """Adds a candidate for each rule or topic where the `seen` results fail, or are refused, more often.

    The regions that a probe has `mapped` become candidates too, unless the whole source fails.
    """
    earlier = [mode for mode in findings.ranked(population.source, merged=True) if not mode.boundary.needs_reply]
    known = [*(mode for mode in earlier if is_final(mode, probing, again)), *(each.mode for each in mapped)]
    found = [
        each for counts in ("fail", REFUSED) for each in suggestions.about_prompts(population, seen, known, counts)
    ]
    if not any(each.mode.boundary.is_whole for each, _ in found):
        found = [*((each, population.covers(each.mode.boundary)) for each in mapped), *found]
    return _adopt(population, findings, found, [mode for mode in earlier if not is_final(mode, probing, again)])


def in_each_column(population: Population, findings: Findings) -> list[tuple[Mode, float]]:
    """Adds each value of a data set's columns that fails more on all its rows, beyond what confirmed modes explain.

    Each mode comes with the number of looks that its test must allow for.
    """
    if not isinstance(population, DataPopulation) or not population.columns:
        return []
    earlier, found = (
        [m for m in findings.ranked(population.source, merged=True) if m.counts == "fail"],
        list[tuple[Mode, float]](),
    )
    explained = np.zeros(len(population.results), dtype=bool)
    for mode in (mode for mode in earlier if mode.is_confirmed):
        explained |= np.array(population.contains(mode.boundary, population.results), dtype=bool)
    for each in listed.weak(population.results, population.columns, "fail", explained):
        rows = population.covers(boundary := Boundary(each.rule))
        if same_mode(rows, [(m, population.covers(m.boundary)) for m in earlier if is_final(m) or m.test.withdrawn]):
            continue
        mode = Mode(replace(population.claim(), boundary=boundary)).with_description(share=float(rows.mean()))
        loose = [m for m in earlier if not is_final(m) and m.id not in {taken.id for taken, _ in found}]
        (candidate,) = _adopt(population, findings, [(Candidate(mode), rows)], loose, drop=False)
        found.append((candidate.mode, each.looks))
    return found


def in_held_out_episodes(population: Population, findings: Findings) -> list[Candidate]:
    """Swaps the halves: searches the held-out episodes, so that the others can test what is found.

    An agent's log has too few tasks to search only half of them, unless it is very large.
    """
    if not population.has_episodes or len({result.case.group for result in population.results}) > _MANY_TASKS:
        return []
    seen = [result for result in population.results if population.split.holds_out(result.case.group)]
    earlier, found = [m for m in findings.ranked(population.source, merged=True) if m.counts == "fail"], []
    for candidate, rows in suggestions.about_prompts(population, seen, []):
        alike = [mode for mode in earlier if overlap(rows, population.covers(mode.boundary)) >= _THE_SAME]
        if not any(mode.is_confirmed or mode.claim.own or mode.test.withdrawn for mode in alike):
            loose = [mode for mode in alike if not is_final(mode)]
            found += _adopt(population, findings, [(candidate, rows)], loose, drop=False)
    return found


def in_replies(population: Population, findings: Findings, again: bool = False) -> list[Candidate]:
    """Adds candidates that no probe seeks: rules about replies, and a family's rules on the user's own features."""
    seen = [result for result in population.even if not population.split.holds_out(result.case.group)]
    earlier = findings.ranked(population.source, merged=True)
    loose = [mode for mode in earlier if mode.counts == MISS and not is_final(mode, again=again)]
    known = [mode for mode in earlier if mode.is_confirmed and mode not in loose]
    found = _adopt(population, findings, suggestions.about_replies(population, seen, known), loose)
    untested = [mode for mode in earlier if mode.counts != MISS and not is_final(mode)]
    own = suggestions.about_own_features(population, seen, known)
    return found + _adopt(population, findings, own, untested, drop=False)


def in_all_of_a_small_log(population: Population, findings: Findings) -> None:
    """Proposes what all of a small data set's results suggest. No case is left to test these, so they stay leads."""
    is_small = len({r.case.group for r in population.results}) < SMALL and len(population.results) < 2 * SMALL
    if population.evidence.family or not is_small:
        return
    standing = [mode for mode in findings.ranked(population.source, merged=True) if mode.status != "rejected"]
    for candidate, rows in suggestions.about_prompts(population, population.results, standing, aim=_OF_A_SMALL_LOG):
        if candidate.mode.boundary.is_topic:
            continue
        members = set(population.members(candidate.mode.boundary))
        hits = [hit(result) for result in population.results if result.case.id in members]
        why = (
            f"{hits.count(True)} of its {len(hits) - hits.count(None)} cases fail, and {candidate.outside_rate:.0%} of "
            "the rest. But it took all of this small log to find that, so only new cases could test it."
        )
        mode = candidate.mode.with_test(basis=Basis.ALL_SEEN, why=why)
        _adopt(population, findings, [(replace(candidate, mode=mode), rows)], ())


def _adopt(
    population: Population, findings: Findings, found: Iterable[Suggestion], loose: Sequence[Mode], drop: bool = True
) -> list[Candidate]:
    """Adds the suggestions to the findings as untested modes.

    `loose` are the earlier modes whose boundaries may change. A suggestion that covers much the same cases as one of
    them takes its id and its place. With `drop`, the others are forgotten, unless they have been tested.
    """
    left, candidates = [(mode, population.covers(mode.boundary)) for mode in loose], []
    for candidate, rows in list(found):
        mode = candidate.mode.with_description(heading=population.phrasing.title(candidate.mode))
        if twin := same_mode(rows, [each for each in left if each[0].counts == mode.counts]):
            left = [each for each in left if each[0] is not twin]
            subject = twin.boundary.subject if mode.boundary.is_topic else ""
            mode = replace(mode, id=twin.id).with_claim(boundary=replace(mode.boundary, subject=subject))
        findings.put_trial(Trial(mode := findings.put(mode)), {})
        if not mode.family:
            findings.members[mode.id] = population.members(mode.boundary)
        candidates.append(replace(candidate, mode=findings.modes[mode.id]))
    for mode, _ in left:
        if drop and not mode.test.inside.total and not mode.test.withdrawn:
            findings.drop_if_untouched(mode)
    return candidates

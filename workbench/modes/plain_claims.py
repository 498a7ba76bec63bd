"""Lists a data set's claims that need no search: faults, habits, relations between fields, values and lengths."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from workbench.modes import features
from workbench.modes.blame.faults import Fault
from workbench.modes.boundary import Boundary
from workbench.modes.features.feature import Side
from workbench.modes.mode import MISS, Counts, Mode, hit
from workbench.modes.populations.base import Population
from workbench.modes.rules import listed
from workbench.modes.rules.drawn.grid import Mask
from workbench.modes.rules.shuffles import SEARCHES

_HABITS = "reply_refuses", "reply_gives_up", "reply_lacks_answer"
_FEWEST = 5  # cases
_LONGEST = 300  # characters
_LEAST_GAP = 0.2  # of the way from the rate outside to 1. A claim with less only goes with difficulty.
_LEAST_PART = 0.1  # of the failures, for a relation to be an account of them


class ClaimSet(NamedTuple):
    """Claims that are tested together."""

    rules: Mapping[str, Mask]  # each rule, with the results that it holds of
    counts: Counts = "fail"
    least_gap: float = 0.0
    are_causes: bool = True  # so a mode that was searched for does not hide them
    searches: int = 1  # how many others share its level
    most: int = 8  # that become modes


def of_faults(population: Population) -> Iterator[ClaimSet]:
    """What would clear the model, in the order in which it is doubted. Loops come first, as they cause cut-offs."""
    for rule in ("reply_loops", *population.faults.rules):
        yield ClaimSet(_claims(population, [rule]), MISS if Boundary(rule).needs_reply else "fail")


def of_suspects(population: Population) -> Iterator[ClaimSet]:
    """The labels and the values of columns whose failures an audit mostly lays on the test."""
    for every in of_values(population) if population.evidence.flawed else ():
        fault_of = population.faults.fault_of
        if flawed := {rule: rows for rule, rows in every.rules.items() if fault_of(rows.tolist()) is Fault.SUSPECT}:
            yield every._replace(rules=flawed, searches=len(every.rules) // len(flawed))


def of_habits(population: Population) -> Iterator[ClaimSet]:
    """The ways in which a model fails to give an answer at all, a stock sentence among them."""
    said = Counter(result.reply.text.strip() for result in population.results if result.has_reply)
    is_free = len(said) > said.total() / 2 and not population.evidence.grading.answer_in  # a label or a form recurs
    canned = [
        f"reply == {text!r}"
        for text, _ in said.most_common(_FEWEST)
        if is_free and text.count(" ") > 1 and len(text) <= _LONGEST
    ]
    invalid = ["reply_invalid"] if population.errors.has_labels else []
    yield ClaimSet(_claims(population, [*_HABITS, *invalid, *canned]), MISS, _LEAST_GAP)


def of_relations(population: Population, sides: Container[Side]) -> Iterator[ClaimSet]:
    """The relations that hold of enough cases to account for a part of the failures."""
    counts: Counts = MISS if "reply" in sides else "fail"
    least = _LEAST_PART * sum(bool(hit(result, counts)) for result in population.results)
    for rules, searches in ((population.related.exceptions, 1), (population.related.comparisons, SEARCHES)):
        claims = _claims(population, [rule for rule in rules if Boundary(rule).side in sides])
        large = {rule: rows for rule, rows in claims.items() if rows.sum() >= least}
        yield ClaimSet(large, counts, _LEAST_GAP, searches=searches)


def of_values(population: Population) -> Iterator[ClaimSet]:
    """Each label, each kind of answer, and each value of each column."""
    named = ["answer"] if population.errors.has_labels else ["answer_kind"]
    rows = features.rows([result.case for result in population.results], named)
    yield ClaimSet(listed.claims(rows, list(dict.fromkeys([*named, *population.columns]))), are_causes=False)


def of_lengths(population: Population) -> Iterator[ClaimSet]:
    """A few thresholds on each length, count of tokens and time. What stands of these becomes a note."""
    names = ["words", *population.measures]
    rows = features.rows([result.case for result in population.results], names)
    for name in names:
        yield ClaimSet(listed.thresholds(rows, name), least_gap=_LEAST_GAP, are_causes=False, searches=SEARCHES, most=1)


def _claims(population: Population, rules: Iterable[str]) -> dict[str, Mask]:
    found = {rule: np.array(population.contains(Boundary(rule), population.results), dtype=bool) for rule in rules}
    return {rule: rows for rule, rows in found.items() if _FEWEST <= rows.sum() < len(rows)}


def weak(population: Population, claims: ClaimSet, known: Iterable[Mode]) -> Iterator[tuple[Mode, float]]:
    """The modes that fail more beyond the `known` ones, each with the looks that its test must allow for."""
    if not claims.rules:
        return
    explained = population.in_any(known, population.results)
    for each in listed.weak(population.results, claims.rules, claims.counts, explained, claims.least_gap)[
        : claims.most
    ]:
        claim = replace(population.claim(claims.counts), boundary=Boundary(each.rule))
        yield Mode(claim), each.looks * claims.searches

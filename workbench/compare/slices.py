"""Tests the change in each value of each column, and in each label. One can fall while the total stays level."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from workbench.compare.cases import Shared
from workbench.compare.sides import DiffSide
from workbench.core.records import as_text
from workbench.core.settings import LEVEL
from workbench.core.statistics import groups, stats
from workbench.core.statistics.paired import FEWEST_TO_FALL, PairedChange
from workbench.core.text import one_line
from workbench.findings import loading
from workbench.modes import populations
from workbench.store.cases import results
from workbench.store.counts import outcomes

LABEL = "the reference"  # in place of a column's name
_LONGEST_VALUE = 120  # characters; a longer one is prose, and no category
_SAMPLED = 2_000  # cases of a data set, on which its columns are told apart
_UNSTABLE = 0.02  # a column that differs between the sides in more of its cases describes the replies

Key = tuple[str, str]  # a column, and one of its values as text


@dataclass(frozen=True)
class Slice:
    """The shared cases that have one value in one column."""

    column: str
    value: str
    ids: frozenset[str]
    change: PairedChange

    def __str__(self) -> str:
        where, change = f"{self.column} is {one_line(self.value, 60)!r}", self.change
        return f"Where {where}, the share right fell: {change.shares} of {change.size}, p = {change.p_worse:.2g}."

    def as_json(self) -> dict[str, Any]:
        return {"column": self.column, "value": self.value, **self.change.as_json()}


def listed(shared: Shared) -> dict[Key, list[str]]:
    """The cases of each slice in which enough have changed for a fall to be shown. The others cost no test."""
    changed = {each for each, (before, after) in shared.right.items() if before.value != after.value}
    if len(changed) < FEWEST_TO_FALL:
        return {}
    first, second = _values(shared.a), _values(shared.b)
    members: dict[Key, list[str]] = defaultdict(list)
    met, differing = Counter[str](), Counter[str]()
    for case_id in shared.right.keys() & first.keys() & second.keys():
        for column, value in (second[case_id] | first[case_id]).items():
            met[column] += 1
            differing[column] += second[case_id].get(column, value) != value
            for each in _categories(column, value):
                members[column, each].append(case_id)
    found = {
        (column, value): ids
        for (column, value), ids in sorted(members.items())
        if len(changed.intersection(ids)) >= FEWEST_TO_FALL and len(ids) < len(shared.right)
        if differing[column] <= _UNSTABLE * met[column]
    }
    # A column that was written from one side's verdicts would fall by chance alone, as luck evens out.
    aside = _set_aside(shared.a) | _set_aside(shared.b) if any(column != LABEL for column, _ in found) else set()
    return {(column, value): ids for (column, value), ids in found.items() if column not in aside}


def fallen(shared: Shared, tested: Mapping[Key, Sequence[str]], level: float) -> list[Slice]:
    """The slices whose share right fell, with false discoveries held to the level over all of them. Clearest first."""
    slices = [Slice(column, value, frozenset(ids), shared.change(ids)) for (column, value), ids in tested.items()]
    cut = stats.cut_off([each.change.p_worse for each in slices], level)
    return sorted((each for each in slices if each.change.p_worse <= cut), key=lambda each: each.change.p_worse)


def worth_naming(shared: Shared, slices: Sequence[Slice], explained: Iterable[str], total_fell: bool) -> list[Slice]:
    """Those of the fallen slices that say more than the total, the `explained` cases and each other already do."""
    named, covered = [], set(explained)
    for each in slices:
        if shared.change(each.ids - covered).p_worse <= LEVEL / len(slices) and (
            not total_fell or _p_stands_out(shared, each) <= LEVEL / len(slices)
        ):
            named.append(each)
            covered |= each.ids
    return named or ([] if total_fell or covered else list(slices[:1]))


def _p_stands_out(shared: Shared, found: Slice) -> float:
    """The p-value that more cases fell inside the slice than outside, of those that could."""
    sides: dict[bool, list[tuple[str, bool]]] = {True: [], False: []}
    for case_id, (before, after) in shared.right.items():
        if before.count:
            sides[case_id in found.ids].append((shared.group(case_id), after.value < before.value))
    return stats.p_greater(*groups.rates(*map(groups.shapes_of, sides.values())))


def _values(side: DiffSide) -> dict[str, dict[str, Any]]:
    """The columns and the label of each of a data set's cases. A task has those of its first trial."""
    found = {case_id: values | {LABEL: reference} for case_id, values, reference in outcomes.metadata(side.store)}
    return found | {task: found[trials[0]] for task, trials in side.trials.items() if trials[0] in found}


def _categories(column: str, value: Any) -> list[str]:
    """The slices that a value puts its case in. A list of tags gives several, but a list of right answers only one."""
    each = value if isinstance(value, list) and column != LABEL else [value]
    texts = (as_text(one) for one in each if one is not None and not isinstance(one, dict))
    return [text for text in dict.fromkeys(texts) if 0 < len(text) <= _LONGEST_VALUE]


def _set_aside(side: DiffSide) -> set[str]:
    """The columns that no rule may name in a side's data sets."""
    found: set[str] = set()
    for source in results.data_sets(side.store):
        evidence = loading.evidence(side.store, source, results.of_baseline(side.store, source, _SAMPLED))
        found.update(populations.of(evidence).set_aside)
    return found

"""Tells apart the rows that have one prompt, and are yet no repeats of each other."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import pairwise

from workbench.core.records import Case, as_text, digest
from workbench.core.text import counted
from workbench.logs.data_set import Rows
from workbench.logs.mapping import names
from workbench.logs.mapping.mapping import Mapping
from workbench.logs.values import cells, paths

_MOST_TWINS = 0.25  # of the rows; with more, the file asks its cases several times on purpose
_PROSE = 40  # characters
_MOST_CONDITIONS, _FEWEST_CASES = 12, 10
_OF_A_REPEAT = {"run", "trial", "attempt", "sample", "repeat", "seed", "epoch", "try", "split", "part", "date", "day"}


def told_apart(rows: Rows, mapping: Mapping) -> tuple[Rows, str]:
    """The rows, with an id of its own for each such twin, and a note if there are any."""
    twins = len(rows) - len({case.id for case, _ in rows})
    if twins > _MOST_TWINS * len(rows):
        return _by_condition(rows, mapping)
    return _by_text(rows, mapping) if twins and mapping.path("id") else (rows, "")


def _by_condition(rows: Rows, mapping: Mapping) -> tuple[Rows, str]:
    """Where each prompt was tried in a few named ways, such as with and without retrieval, each way makes a case."""
    alike: dict[str, list[Case]] = defaultdict(list)
    for case, _ in rows:
        alike[case.id].append(case)
    columns = [name for name in rows[0][0].values if not _is_a_leak(name, mapping) and name != mapping.path("model")]
    column = next((name for name in columns if _is_a_condition(name, list(alike.values()))), None)
    if not column:
        return rows, ""
    first = min(as_text(case.values.get(column)) for case, _ in rows)
    apart = [
        (case if way == first else replace(case, pinned_id=digest(case.id, way)), reply)
        for case, reply in rows
        for way in [as_text(case.values.get(column))]
    ]
    return apart, f"Each prompt is a case of its own for each {column}. "


def _is_a_condition(column: str, alike: list[list[Case]]) -> bool:
    tried = [{as_text(case.values.get(column))[:_PROSE] for case in cases} for cases in alike]
    ways = set[str]().union(*tried)
    is_named = len({re.sub(r"[\W\d]", "", each) for each in ways}) > 1
    is_chosen = (is_named or _is_a_sweep(column, ways)) and not names.words(column) & _OF_A_REPEAT
    is_crossed = sum(each == ways for each in tried) >= max(_FEWEST_CASES, 0.9 * len(tried))
    return len(ways) <= _MOST_CONDITIONS and is_chosen and is_crossed and not names.is_graded(column)


def _is_a_sweep(column: str, ways: set[str]) -> bool:
    """Whether they are the values of a setting, such as 1, 5 and 20 passages. Repeats would be counted one by one."""
    numbers = sorted(number for each in ways if (number := cells.number(each)) is not None)
    is_counted = all(second - first == 1 for first, second in pairwise(numbers))
    return len(numbers) == len(ways) and not is_counted and not names.is_a_measure(column)


def _by_text(rows: Rows, mapping: Mapping) -> tuple[Rows, str]:
    """A row with another id, and other text beside its prompt, was asked something else."""
    key, first, differing = mapping.path("id"), dict[str, Case](), Counter[str]()
    apart: Rows = []
    for case, reply in rows:
        earlier = first.setdefault(case.id, case)
        name = next((name for name in case.values if _differs(case, earlier, name, mapping)), None)
        if name and case.values.get(key) != earlier.values.get(key):
            case = replace(case, pinned_id=digest(case.id, case.values.get(key)))
            differing[name] += 1
        apart.append((case, reply))
    if not differing:
        return rows, ""
    count, name = counted(differing.total(), "row"), differing.most_common(1)[0][0]
    return apart, f"Kept as cases of their own: {count} with a repeated prompt, but another {key} and {name}. "


def _differs(case: Case, other: Case, name: str, mapping: Mapping) -> bool:
    value = case.values[name]
    is_prose = isinstance(value, str | list) and len(text := as_text(value)) > _PROSE and " " in text
    return is_prose and value != other.values.get(name) and not _is_a_leak(name, mapping)


def _is_a_leak(name: str, mapping: Mapping) -> bool:
    return any(paths.holds(name, each) for each in mapping.leaks)

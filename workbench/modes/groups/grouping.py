"""Sorts a data set's cases into groups, by a column and by their text, and thins groups to what they are worth."""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from workbench.core.errors import WorkbenchError
from workbench.core.records import TASK_COLUMNS, Case, as_text
from workbench.core.statistics import groups
from workbench.core.text import canonical
from workbench.logs.mapping.mapping import NONE
from workbench.modes.groups import id_columns

_FEW_SETS, _LARGE_SET, _HUGE_SET = 30, 20, 100  # a `task` like this names the parts of a benchmark suite


@dataclass(frozen=True)
class Grouping:
    column: str | None = None  # the one that names the groups, if one is trusted to
    note: str = ""  # why one is not
    by_content: bool = False  # nobody named the column: it holds ids whose rows fail together


def find_column(cases: Sequence[Case], name: str) -> str | None:
    """The metadata column of this name, however it is spelt."""
    names = {each for case in cases for each in case.values}
    return name if name in names else next((each for each in sorted(names) if canonical(each) == canonical(name)), None)


def require_columns(cases: Sequence[Case], settings: Mapping[str, Any]) -> None:
    """Refuses a --group, --use or --ignore that names no column of these cases."""
    named = [(flag, name) for flag in ("use", "ignore") for name in settings.get(flag, ())]
    for flag, name in [*named, ("group", settings.get("group", NONE))]:
        if name != NONE and not find_column(cases, name):
            known = ", ".join(list(dict.fromkeys(each for case in cases for each in case.values))[:50]) or "none"
            raise WorkbenchError(f"--{flag} names {name!r}, which is no metadata column.", f"The data has {known}.")


def choose_column(cases: Sequence[Case], wanted: str | None) -> Grouping:
    """The column that the user named, or else a usual one, unless its values cannot be groups."""
    names = () if wanted == NONE else [wanted] if wanted else TASK_COLUMNS
    note = ""
    for column in filter(None, (find_column(cases, name) for name in names)):
        sizes = Counter(as_text(case.values[column]) for case in cases if column in case.values)
        mean = sizes.total() / len(sizes)
        is_suite = mean > _HUGE_SET or (len(sizes) <= _FEW_SETS and mean >= _LARGE_SET)
        if len(sizes) == 1 or mean == 1:
            fault = "has a single value" if len(sizes) == 1 else "has no value that two different cases share"
            note = note or f"The column {column} {fault}, so it is not used for groups."
        elif is_suite and not wanted and not cases[0].episode and canonical(column) == "task":
            note = f"The column {column} names a few large sets, and not groups. `--group {column}` says otherwise."
        else:
            return Grouping(column)
    return Grouping(None, note)


def search_for_leaders(cases: Sequence[Case], column: str | None) -> Callable[[], dict[str, str]]:
    """Prepares the search for groups, as a call that another process can make.

    The call gives, for each case that shares a group, the id of that group's first case.
    """
    by_column = _by_column(cases, column)
    # An agent's tasks share their system prompt and much of their wording, so where they are named, the name decides.
    is_named = column and any(case.episode for case in cases)
    return partial(_leaders, [case.id for case in cases], by_column, [] if is_named else list(map(_text, cases)))


def with_ids(
    cases: Sequence[Case], leaders: Mapping[str, str], passed: Mapping[str, bool], kept: Container[str]
) -> tuple[str, dict[str, str]] | None:
    """A column of ids whose rows fail together, if there is one, with the `leaders` once its groups have joined them.

    `passed` has the verdicts so far, by case. The user wants the columns in `kept` for rules, so those make no groups.
    """
    # Near-copies fail together whatever their columns say, so one of each is looked at.
    one_of_each = [case for case in cases if leaders.get(case.id, case.id) == case.id]
    if not (column := id_columns.find(one_of_each, passed, kept)):
        return None
    from workbench.modes.groups import near_copies

    ids, place = [case.id for case in cases], {case.id: at for at, case in enumerate(cases)}
    by_text = [place[leaders.get(each, each)] for each in ids]
    return column, _leaders(ids, near_copies.joined(_by_column(cases, column), by_text), [])


def _by_column(cases: Sequence[Case], column: str | None) -> list[int]:
    """For each case, the place of the first that has its value."""
    first: dict[str, int] = {}
    return [
        first.setdefault(as_text(case.values[column]), at) if column and column in case.values else at
        for at, case in enumerate(cases)
    ]


def _text(case: Case) -> str:
    return case.prompt if case.episode else "\n".join([*(each.text for each in case.context), case.text])


def _leaders(ids: Sequence[str], places: Sequence[int], texts: Sequence[str]) -> dict[str, str]:
    from workbench.modes.groups import near_copies

    places = near_copies.joined(places, near_copies.labels(texts).tolist()) if texts else places
    sizes = Counter(places)
    return {each: ids[at] for each, at in zip(ids, places, strict=True) if sizes[at] > 1}


def thinned(cases: Sequence[Case], alike: float) -> set[str]:
    """The ids of the cases to keep so that they count as about independent.

    The more `alike` a group's verdicts are, the fewer of its cases are kept. Earlier cases are preferred.
    """
    members = defaultdict(list)
    for case in cases:
        members[case.group].append(case.id)
    return {each for ids in members.values() for each in ids[: round(len(ids) / groups.design_effect(len(ids), alike))]}

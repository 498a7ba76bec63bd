"""Finds a column of ids, such as a user's or a session's, whose rows pass and fail together. Its name plays no part."""

import math
import re
from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from itertools import pairwise, takewhile
from statistics import fmean

from workbench.core.records import Case

_FEWEST_IDS = 8  # fewer values are categories, however they are spelt
_SURE = 0.01  # the level at which rows are taken to fail together; it is shared among the columns of ids
_OF_IDS = 0.9  # the share of a column's values that must look like ids
_SERIAL = re.compile(r"[0-9a-f]*\d[0-9a-f]*(?:-[0-9a-f]+)*|[0-9a-f]+(?:-[0-9a-f]+){2,}", re.IGNORECASE)
_TOKEN = re.compile(r"(?=.*\d)[\w-]{6,}|\S+@\S+\.\w+")
_DATE = re.compile(r"\d{4}-\d\d(?:-\d\d)?\b.*|\d\d?-\d\d?-\d{4}")
_TREND = 0.3  # numbers whose neighbours are this much alike measure something


def find(cases: Sequence[Case], passed: Mapping[str, bool], but: Container[str] = ()) -> str | None:
    """The column of ids whose rows most surely share their luck, if any does. `passed` is by the id of each case."""
    by_column: dict[str, dict[str | int, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for case in cases:
        for name, value in case.values.items() if case.id in passed else ():
            if type(value) in (str, int) and value != "" and name not in but:
                by_column[name][value].append(passed[case.id])
    tests = {name: _p_together(rows) for name, rows in by_column.items() if _are_ids(rows)}
    best = min(tests, key=tests.__getitem__, default=None)
    return best if best and tests[best] <= _SURE / len(tests) else None


def _are_ids(rows: Mapping[str | int, Sequence[bool]]) -> bool:
    """Whether the values only tell things apart: many of them recur, and they neither say nor measure anything."""
    if sum(len(each) > 1 for each in rows.values()) < _FEWEST_IDS:
        return False
    texts = list(map(str, rows))
    shared = "".join(
        first for first, _ in takewhile(lambda pair: pair[0] == pair[1], zip(min(texts), max(texts), strict=False))
    )
    stem = re.sub(r"(?<![^\W\d_])[0-9a-f]+$|\d+$", "", shared)  # such as `user_`, without the start of a serial
    serials = [text.removeprefix(stem) for text in texts]
    if all(each.isdecimal() for each in serials):
        return not _has_trend([verdicts for _, verdicts in sorted(zip(map(int, serials), rows.values(), strict=True))])
    is_of_one_length = len({len(each) for each in serials}) == 1
    looks = (_SERIAL.fullmatch(e) or ((is_of_one_length or "@" in e) and _TOKEN.fullmatch(e)) for e in serials)
    return sum(map(bool, looks)) >= _OF_IDS * len(texts) and not any(map(_DATE.fullmatch, texts))


def _has_trend(ordered: Sequence[Sequence[bool]]) -> bool:
    """Whether the rows of neighbouring numbers fare alike, as they do for a length or a level and not for an id."""
    overall = fmean(verdict for each in ordered for verdict in each)
    gaps = [(fmean(each) - overall) * math.sqrt(len(each)) for each in ordered]
    alike = sum(first * second for first, second in pairwise(gaps)) / (sum(gap * gap for gap in gaps) or 1)
    return alike > max(_TREND, 2.5 / math.sqrt(len(gaps)))


def _p_together(rows: Mapping[str | int, Sequence[bool]]) -> float:
    """The chance that the values' pass rates would differ this much if rows were independent, by Pearson's test.

    The two values that stand out most are left out, since a few weak ones are modes and make no groups.
    """
    from scipy.special import chdtrc

    def departures(listed: Sequence[Sequence[bool]]) -> list[float]:
        rate = fmean(verdict for each in listed for verdict in each)
        return [(sum(each) - rate * len(each)) ** 2 / (len(each) * rate * (1 - rate) or 1) for each in listed]

    listed = list(rows.values())
    usual = [each for _, each in sorted(zip(departures(listed), listed, strict=True))][:-2]
    return float(chdtrc(len(usual) - 1, sum(departures(usual))))

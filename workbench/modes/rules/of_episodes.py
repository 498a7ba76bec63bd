"""Conditions on what an agent did: the tools that it called, their order and repeats, and what befell them."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from workbench.modes.features.feature import Feature
from workbench.modes.rules.matrix import Condition, Held, Indices, fewest_cases

_COST = 2.0
_USUAL = 0.6
_ORDERS = "called_before", "called_after"
_COUNTS = {"tool_counts": (2, 3, 4, 6, 10), "call_runs": (2, 3, 4, 6)}
_MOST_ORDERED = 80  # tools


def _places(members: Iterable[Iterable[Any]], total: int) -> dict[Any, Indices]:
    """The episodes that hold each member, the commonest first."""
    places = defaultdict(list)
    for at, each in enumerate(members):
        for member in each:
            places[member].append(at)
    ranked = sorted(places.items(), key=lambda each: -len(each[1]))
    return {member: np.array(rows) for member, rows in ranked if len(rows) >= fewest_cases(total)}


def takes(feature: Feature) -> bool:
    return bool(feature.of_member) or feature.name in (*_ORDERS, *_COUNTS, "longest_run")


def of_feature(feature: Feature, values: Sequence[Any]) -> Iterator[Held]:
    name, cost = feature.name, _COST + 2 * math.log(feature.cost)
    if name == "longest_run":
        runs = np.array([each or 0 for each in values])
        yield from ((Condition(f"{name} >= {n}", cost + 0.5), runs >= n) for n in _COUNTS["call_runs"])
        return
    places = _places((each or () for each in values), len(values))
    cost += math.log(max(1, len(places)))
    if name in _ORDERS:
        yield from _orders(name, values, dict(list(places.items())[:_MOST_ORDERED]), cost)
    elif feature.of_member:
        yield Condition(f"len({name}) > 0", _COST), np.array(list(map(bool, values)))
        if feature.opposite:
            yield Condition(f"len({name}) == 0", _COST), np.array([each == {} for each in values])
        for member, rows in places.items():
            price = cost - 1.5 if feature.opposite else cost  # which tools were called is the plainest fact of all
            yield Condition(f"{member!r} in {name}", price, feature.opposite and f"{member!r} not in {name}"), rows
    for tool, rows in places.items() if name in _COUNTS else ():
        counts = np.array([values[at][tool] for at in rows])
        yield from (
            (Condition(f"{name}[{tool!r}] >= {n}", cost + 1 + (name == "tool_counts")), rows[counts >= n])
            for n in _COUNTS[name]
        )


def _orders(name: str, values: Sequence[Any], tools: dict[str, Indices], cost: float) -> Iterator[Held]:
    """For each pair of tools, that the other is on this side of a tool, or that it is not."""
    for tool, rows in tools.items():
        for other, among in _places((values[at][tool] for at in rows), len(values)).items():
            # A step that is usually taken, and here is not, is the likeliest cause.
            usual, side = len(among) / len(rows), f"{name}[{tool!r}]"
            price = cost + 0.5 + (0 if usual >= _USUAL else math.log(len(tools)) + 1)
            yield Condition(f"{other!r} not in {side}", price), np.delete(rows, among)
            yield Condition(f"{other!r} in {side}", cost + math.log(len(tools)) + 1.5), rows[among]

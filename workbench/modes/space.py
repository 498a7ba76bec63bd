"""A family as a space to search: a uniform sample of it, on a grid."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from random import Random

import numpy as np

from workbench.cases import draws, rules
from workbench.cases.family import Family
from workbench.core.records import Case, Values
from workbench.modes.grid import Bounds, Grid, Mask, within

_SMALL = 3_000  # a family with fewer draws could be used up by a search
_SPARE = 4
_DRAWS_TRIED = 200_000


def pool_size(calls: float) -> int:
    """Enough rows to trace the rarest region that this many calls could find."""
    return int(min(16_000, max(2_000, 50 * calls)))


class Space:
    def __init__(self, family: Family, size: int = 2_000, seed: int = 0) -> None:
        self.family = family
        self.rng = Random(f"{seed} {family.name} space")
        self.small = family.size <= _SMALL
        whole = [draws.brief(row) for row in draws.solve(family, draws.every_point(family))] if self.small else []
        self.pool = draws.sample(family, self.rng, size) or whole
        self.grid = Grid.over(self.pool, skip=family.opaque, compare=list(family.params))
        self.codes = self.grid.encode(self.pool)
        # The search leaves these rows alone, so that they are ready as even draws when a rule is to be tested.
        self.is_spare = (np.arange(len(self.pool)) % _SPARE == 0) & (not self.small)
        self._covered: dict[str, Mask] = {}

    def covers(self, rule: str) -> Mask:
        if rule not in self._covered:
            self._covered[rule] = np.array(rules.holds(rule, self.pool), dtype=bool)
        return self._covered[rule]

    def learn(self, bounds: Bounds) -> None:
        """Saves running the rule of these bounds in the sandbox, since the grid already tells what it covers."""
        self._covered[self.grid.rule(bounds)] = within(bounds, self.codes)

    def spare_cases(self, rule: str) -> Iterator[Case]:
        return (draws.to_case(self.family, self.pool[at]) for at in np.flatnonzero(self.is_spare & self.covers(rule)))

    def is_reserved(self, case: Case) -> bool:
        """A quarter of a small family is kept from the search, so that its modes can be tested on new cases."""
        return self.small and int(case.id, 16) % 4 == 0


def draw_where(family: Family, rule: str, rng: Random, known: Container[str], inside: bool = True) -> Iterator[Case]:
    """New cases, drawn evenly from inside the rule or from outside it."""
    seen: set[str] = set()
    batch: list[Values] = []

    def matching(rows: Sequence[Values]) -> Iterator[Case]:
        for row, held in zip(rows, rules.holds(rule, rows), strict=True):
            if held == inside and (case := draws.to_case(family, row)).id not in known and case.id not in seen:
                seen.add(case.id)
                yield case

    for count, row in zip(range(_DRAWS_TRIED), draws.stream(family, rng), strict=False):
        batch.append(row)
        if count % 250 == 249:
            yield from matching(batch)
            batch = []
    yield from matching(batch)

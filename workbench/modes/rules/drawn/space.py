"""A family as a space to search: a uniform sample of it, on a grid."""

from collections.abc import Container, Iterable, Iterator
from functools import cached_property
from itertools import compress, islice
from random import Random

import numpy as np

from workbench.core.records import Case
from workbench.families import draws
from workbench.families.family import Family
from workbench.modes.boundary import Boundary
from workbench.modes.groups.split import Split
from workbench.modes.rules.drawn.grid import Bounds, Codes, Grid, Mask, within

_SMALL = 3_000  # a family with fewer draws could be used up by a search
_SPARE = 4
_DRAWS_TRIED = 200_000
_BATCH = 250


def pool_size(calls: float) -> int:
    """Enough rows to trace the rarest region that this many calls could find."""
    return int(min(16_000, max(2_000, 50 * calls)))


def is_small(family: Family) -> bool:
    return family.size <= _SMALL


class Space:
    def __init__(self, family: Family, size: int = 2_000, seed: int = 0) -> None:
        self.family = family
        self.rng = Random(f"{seed} {family.name} space")
        self.small = is_small(family)
        whole = [draws.brief(row) for row in draws.solve(family, draws.every_point(family))] if self.small else []
        self.pool = draws.sample(family, self.rng, size) or whole
        # The search leaves these rows alone, so that they are ready as even draws when a rule is to be tested.
        self.is_spare = (np.arange(len(self.pool)) % _SPARE == 0) & (not self.small)
        self._covered: dict[Boundary, Mask] = {}
        # Part of a small family is held out of the search, so that its modes can be tested on new cases.
        self.split = Split(1 / _SPARE if self.small else 0, backwards=True)

    @cached_property
    def grid(self) -> Grid:
        plain = Grid.over(self.pool, skip=self.family.opaque, compare=list(self.family.params))
        return plain.with_derived(self.pool, self.family.params)

    @cached_property
    def codes(self) -> Codes:
        return self.grid.encode(self.pool)

    def covers(self, boundary: Boundary) -> Mask:
        """Which rows of the pool are inside."""
        if boundary not in self._covered:
            self._covered[boundary] = np.array(boundary.holds_of(self.family, self.pool), dtype=bool)
        return self._covered[boundary]

    def learn(self, bounds: Bounds) -> None:
        """Notes what these bounds cover, which saves running their rule in the sandbox."""
        self._covered[self.grid.boundary(bounds)] = within(bounds, self.codes)

    def spare_cases(self, boundary: Boundary) -> Iterator[Case]:
        rows = np.flatnonzero(self.is_spare & self.covers(boundary))
        return (draws.to_case(self.family, self.pool[at]) for at in rows)


def unseen(cases: Iterable[Case], known: Container[str]) -> Iterator[Case]:
    """The cases that are not known, each once."""
    seen: set[str] = set()
    for case in cases:
        if case.id not in known and case.id not in seen:
            seen.add(case.id)
            yield case


def draw_where(
    family: Family, boundary: Boundary, rng: Random, known: Container[str], inside: bool = True
) -> Iterator[Case]:
    """New cases, drawn evenly from inside the boundary or from outside it."""

    def drawn() -> Iterator[Case]:
        rows = islice(draws.stream(family, rng), _DRAWS_TRIED)
        while batch := list(islice(rows, _BATCH)):
            on_side = compress(batch, (held == inside for held in boundary.holds_of(family, batch)))
            yield from (draws.to_case(family, row) for row in on_side)

    return unseen(drawn(), known)

"""A family, whose rows are an even sample of the cases that it can draw."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from workbench.core.records import Result
from workbench.families.family import Family
from workbench.modes import features
from workbench.modes.boundary import Boundary
from workbench.modes.describe.errors import Errors
from workbench.modes.evidence import Evidence
from workbench.modes.mode import Mode
from workbench.modes.populations.base import Population
from workbench.modes.rules.drawn.grid import Floats, Grid, Mask
from workbench.modes.rules.drawn.space import Space, pool_size
from workbench.modes.topics import clusters

_COUNTS_AS = 1_000  # cases, when its modes are ranked beside others


class FamilyPopulation(Population):
    """Its modes are rules over its values, and are tested on new draws."""

    def __init__(self, evidence: Evidence, family: Family, searched: Space | None = None) -> None:
        super().__init__(evidence)
        self.family, self.searched = family, searched

    @cached_property
    def space(self) -> Space:
        return self.searched or Space(self.family, pool_size(len(self.results) / 2), self.evidence.settings.seed)

    @property
    def glossary(self) -> dict[str, str]:
        return features.glossary(self.family.names, features.OF_ANY_FAMILY)

    @cached_property
    def even(self) -> list[Result]:
        return [result for result in self.results if result.is_uniform]

    @cached_property
    def errors(self) -> Errors:
        names = [name for name in (*self.family.params, *self.family.features) if name not in self.family.opaque]
        return Errors(self.results, names, self.phrasing.noun, self.family.answer)

    @property
    def can_hold_out(self) -> bool:
        return all(result.origin == "baseline" for result in self.results)

    @property
    def searchable(self) -> Sequence[Result]:
        return self.results

    def covers(self, boundary: Boundary) -> Mask:
        if boundary.needs_reply:
            return np.array(boundary.contains([result.case for result in self.even], self.even), dtype=bool)
        return self.space.covers(boundary)

    def failing(self, mode: Mode) -> Floats:
        """No row has been asked, so each has the rate that the mode's trial found on its side."""
        rows = self.covers(mode.boundary)
        weight = _COUNTS_AS / max(1, len(rows))
        return np.where(rows, weight * mode.test.inside.value, weight * mode.test.outside.value)

    @cached_property
    def points(self) -> Floats:
        rows = [case.values for case in self.cases]
        grid = Grid.over(rows, skip=self.family.opaque) if rows else Grid(())
        return clusters.coordinates(grid, grid.encode(rows))

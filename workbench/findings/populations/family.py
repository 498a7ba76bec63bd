"""A family, whose modes are rules over its values, and are tested on new draws."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, compress, islice
from random import Random

import numpy as np

from workbench.core.records import Case, Result
from workbench.families import draws
from workbench.findings import families
from workbench.findings.populations.base import Found, Population, Sized
from workbench.modes import clusters, features
from workbench.modes.boundary import Boundary
from workbench.modes.candidates import find_rules
from workbench.modes.errors import Errors
from workbench.modes.grid import Floats, Grid, Mask
from workbench.modes.mode import Basis, Counts, Mode, hit
from workbench.modes.rule_search import in_results
from workbench.modes.rule_search.in_results import Vocabulary
from workbench.modes.rule_search.rule_list import USUAL
from workbench.modes.sizing import CONTROLS
from workbench.modes.space import Space, draw_where, pool_size, unseen
from workbench.modes.trial import Trial
from workbench.store.file import Store

_NO_BUDGET = "The budget was too small to test it. Probe again with more."
_MOST_DRAWS_A_CONTROL = 40
_COUNTS_AS = 1_000  # cases, when its modes are ranked beside others


class FamilyPopulation(Population):
    def __init__(
        self, store: Store, source: str, sample: Sequence[Result] | None = None, space: Space | None = None
    ) -> None:
        super().__init__(store, source, sample)
        self.family, self._searched = families.current(store, source), space

    @cached_property
    def results(self) -> list[Result]:
        return [result for result in super().results if result.case.family]

    @cached_property
    def space(self) -> Space:
        return self._searched or Space(self.family, pool_size(len(self.results) / 2), self.seed)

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
    def searchable(self) -> list[Result]:
        return self.results

    def covers(self, boundary: Boundary) -> Mask:
        if boundary.side == "reply":
            return np.array(boundary.contains([result.case for result in self.even], self.even), dtype=bool)
        return self.space.covers(boundary)

    def failing(self, mode: Mode) -> Floats:
        rows = self.covers(mode.boundary)
        weight = _COUNTS_AS / max(1, len(rows))
        return np.where(rows, weight * mode.inside.value, weight * mode.outside.value)

    def by_own_features(self, seen: Sequence[Result], known: Sequence[Mode]) -> Iterator[Found]:
        """The modes that rest on the user's features of the prompt, which no probe looks at."""
        if not (own := self.own_features("prompt")):
            return
        seen = in_results.sample(seen, template := Mode(self.source, self.source))
        boundary = Boundary.union(mode.boundary for mode in known if mode.counts == "fail")
        explained = np.array(boundary.contains([result.case for result in seen], seen), dtype=bool)
        yield from map(self._found, in_results.search(template, seen, Vocabulary(own=own), USUAL, explained))

    def candidates(self, seen: Sequence[Result], known: Sequence[Mode], counts: Counts) -> Iterator[Found]:
        if sum(bool(hit(result, counts)) for result in seen) >= 3:
            covered = [(mode.boundary, self.covers(mode.boundary)) for mode in known if mode.counts == counts]
            template = Mode(self.source, self.source, counts=counts)
            for found in find_rules(template, seen, self.space.grid, self.space.codes, covered, self.seed):
                yield found, self.covers(found.mode.boundary)

    def trials(self, sized: Sized, known: Container[str], rng: Random, early: Sequence[Case] = ()) -> list[Trial]:
        """New draws inside each mode, and a control sample that they share. An early draw serves on either side."""
        controls, more, trials = list(early), draws.distinct_cases(self.family, rng, known), []
        for mode, count in sized:
            if not mode.is_drawn:
                trials.append(self.recorded_trial(mode))
                continue
            if not count:
                trials.append(Trial(replace(mode, basis=Basis.NEW_CASES, why=_NO_BUDGET)))
                continue
            boundary = mode.boundary
            wanted, is_inside = 0 if boundary.is_whole else round(count * CONTROLS), boundary.contains(controls)
            while (
                is_inside.count(False) < wanted
                and len(controls) < _MOST_DRAWS_A_CONTROL * wanted
                and (drawn := list(islice(more, wanted)))
            ):
                controls += drawn
                is_inside += boundary.contains(drawn)
            inside = list(compress(early, is_inside))
            spare = self._searched.spare_cases(boundary) if self._searched else ()
            fresh = unseen(chain(spare, draw_where(self.family, boundary, rng, known)), known)
            inside += islice(fresh, max(0, count - len(inside)))
            outside = [case for case, is_in in zip(controls, is_inside, strict=True) if inside and not is_in]
            outside = outside[: max(wanted, is_inside[: len(early)].count(False))]
            trials.append(Trial.on(mode, [*inside, *outside], Basis.NEW_CASES))
        return trials

    @cached_property
    def points(self) -> Floats:
        rows = [case.values for case in self.cases]
        grid = Grid.over(rows, skip=self.family.opaque) if rows else Grid(())
        return clusters.coordinates(grid, grid.encode(rows))

"""What a family and a data set have in common."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Container, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import compress
from random import Random

import numpy as np
from numpy.typing import NDArray

from workbench.core.records import REFUSED, Case, Result
from workbench.modes import features, of_replies
from workbench.modes.boundary import Boundary
from workbench.modes.candidates import Candidate
from workbench.modes.describe import describe
from workbench.modes.errors import Errors
from workbench.modes.feature import Side
from workbench.modes.grid import Floats, Mask
from workbench.modes.mode import Basis, Counts, Mode
from workbench.modes.phrasing import Phrasing
from workbench.modes.split import Split
from workbench.modes.trial import Trial
from workbench.sandbox import rules
from workbench.store import results, settings
from workbench.store.file import Store

Sized = Sequence[tuple[Mode, int]]  # modes, each with the number of cases that its trial may ask inside it
Found = tuple[Candidate, Mask]  # with the rows that it covers


class Population(ABC):
    """One family or data set, for finding, testing and describing its modes. A `sample` stands in for all of it."""

    def __init__(self, store: Store, source: str, sample: Sequence[Result] | None = None) -> None:
        self.store, self.source, self._sample = store, source, sample
        self.seed = settings.running(store).seed

    @cached_property
    def results(self) -> list[Result]:
        return list(results.first_results(self.store, self.source) if self._sample is None else self._sample)

    @cached_property
    def cases(self) -> list[Case]:
        return [result.case for result in self.results]

    @cached_property
    def has_episodes(self) -> bool:
        return any(result.case.episode for result in self.results)

    @property
    def even(self) -> list[Result]:
        """The results that were not picked for being likely to fail."""
        return self.results

    @cached_property
    def split(self) -> Split:
        return Split.of(self.cases)

    @property
    def not_held_out(self) -> list[Result]:
        return [result for result in self.results if not self.split.holds_out(result.case.group)]

    @property
    def held_out(self) -> list[Case]:
        return [case for case in self.cases if self.split.holds_out(case.group)]

    def held_out_trial(
        self, mode: Mode, more: int = 0, variants: Sequence[Case] = (), planned: Collection[str] = ()
    ) -> Trial:
        """The trial on the held-out cases that are answered or `planned`, and on up to `more` others on each side."""
        answered = {*planned, *(result.case.id for result in self.results)}
        cases = sorted([*self.held_out, *variants], key=lambda c: (c.id not in answered, c.move is not None, c.id))
        return Trial.on(mode, cases, Basis.HELD_OUT, answered, more)

    def recorded_trial(self, mode: Mode) -> Trial:
        """The trial on the held-out replies that are here. An empty one is on neither side of a rule about replies."""
        held = [result for result in self.even if self.split.holds_out(result.case.group)]
        held = [result for result in held if result.has_reply or mode.boundary.side != "reply"]
        cases = sorted((result.case for result in held), key=lambda case: (case.move is not None, case.id))
        return Trial.on(mode, cases, Basis.HELD_OUT, {case.id for case in cases}, replies=held)

    @cached_property
    def set_aside(self) -> dict[str, str]:
        """The metadata columns that no rule may name, each with why."""
        return {}

    def contains(self, boundary: Boundary, some: Sequence[Result]) -> list[bool]:
        """Whether each of some of its results is inside the boundary."""
        return boundary.contains([result.case for result in some], some)

    def members(self, boundary: Boundary) -> list[str]:
        """The ids of its cases inside the boundary."""
        return [case.id for case in boundary.members(self.cases, self.results)]

    def own_features(self, *sides: Side) -> list[str]:
        """The expressions of the user's features that are on these sides, and whose values it has."""
        named = {each: rules.names_in(each) for each in settings.running(self.store).features.values()}
        return [e for e, names in named.items() if features.side_of(names) in sides and {*names} <= {*self.glossary}]

    @cached_property
    def phrasing(self) -> Phrasing:
        own = {expression: name.replace("_", " ") for name, expression in settings.running(self.store).features.items()}
        asked = {
            name: f'a reader says yes to "{each}"' for name, each in settings.get(self.store, "questions", {}).items()
        }
        return Phrasing({name for name, words in self.glossary.items() if not words} - {"answer"}, own | asked)

    def in_replies(self, seen: Sequence[Result], known: Sequence[Mode]) -> Iterator[Found]:
        """The modes of the reply's side that the `seen` results suggest, beyond the `known` ones of any side."""
        template = Mode(self.source, self.source if self.source in settings.families(self.store) else None)
        for candidate in of_replies.candidates(template, seen, known, self.own_features("reply"), self.errors):
            yield self._found(candidate)

    def by_own_features(self, seen: Sequence[Result], known: Sequence[Mode]) -> Iterator[Found]:
        """The modes that rest on the user's features, where `candidates` leaves those out."""
        return iter(())

    def _found(self, candidate: Candidate) -> Found:
        rows = self.covers(candidate.mode.boundary)
        return replace(candidate, mode=replace(candidate.mode, share=float(rows.mean()))), rows

    def described(self, mode: Mode, trial: Container[str] = ()) -> Mode:
        """The mode with its title, error, symptoms and examples as they now stand. `trial` has the ids of its test."""
        inside = self.contains(mode.boundary, self.results)
        mode = describe(self._named(mode, inside), self.results, inside, self.points)
        held = list(compress(self.results, inside))
        seen, new = ([each for each in held if (each.case.id in trial) == side] for side in (False, True))
        error = self.errors.tested(self.errors.fit(seen), new) if mode.counts != REFUSED and new else None
        mode = replace(mode, error=error, confusions=self.errors.confusions(held))
        return replace(mode, heading=self.phrasing.title(mode))

    def _named(self, mode: Mode, inside: Sequence[bool]) -> Mode:
        return mode

    @property
    @abstractmethod
    def points(self) -> NDArray[np.floating]:
        """A vector for each result, by which its cases are near or far."""

    @property
    @abstractmethod
    def errors(self) -> Errors: ...

    @abstractmethod
    def failing(self, mode: Mode) -> Floats:
        """For each of the rows that `covers` gives, its failures as the mode counts them; NaN where that is unknown."""

    @property
    @abstractmethod
    def glossary(self) -> dict[str, str]:
        """The names that a rule may use, each with its words if it has any."""

    @property
    @abstractmethod
    def can_hold_out(self) -> bool:
        """Whether its held-out cases were chosen without regard to any verdict, and so can test a mode."""

    @property
    @abstractmethod
    def searchable(self) -> list[Result]:
        """The results in which a probe may look for modes."""

    @abstractmethod
    def covers(self, boundary: Boundary) -> Mask:
        """Which of its rows are inside. The rows are a uniform sample of a family, or all of a data set."""

    @abstractmethod
    def candidates(self, seen: Sequence[Result], known: Sequence[Mode], counts: Counts) -> Iterator[Found]:
        """The modes that the `seen` results suggest, apart from the `known` ones."""

    @abstractmethod
    def trials(self, sized: Sized, known: Container[str], rng: Random, early: Sequence[Case] = ()) -> list[Trial]:
        """A trial for each mode, on cases that no finding has seen. `early` are even draws already being asked."""

"""What a family and a data set have in common."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Container, Iterator, Sequence
from functools import cached_property
from random import Random

from workbench.core.records import Case, Result
from workbench.modes.boundary import Boundary
from workbench.modes.candidates import Candidate
from workbench.modes.grid import Mask
from workbench.modes.mode import Basis, Counts, Mode
from workbench.modes.split import Split
from workbench.modes.trial import Trial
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

    @cached_property
    def set_aside(self) -> dict[str, str]:
        """The metadata columns that no rule may name, each with why."""
        return {}

    def members(self, boundary: Boundary) -> list[str]:
        """The ids of its cases inside the boundary."""
        return [case.id for case in boundary.members(self.cases)]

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

    @abstractmethod
    def described(self, mode: Mode) -> Mode:
        """The mode with its heading, symptoms and examples as they now stand."""

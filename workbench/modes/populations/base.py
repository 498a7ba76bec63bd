"""What a family and a data set have in common."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from string import ascii_uppercase
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from workbench.core.records import Case, Result
from workbench.core.statistics.sampling import evenly
from workbench.modes import features
from workbench.modes.boundary import Boundary
from workbench.modes.describe.errors import Errors
from workbench.modes.describe.phrasing import Answers, Phrasing
from workbench.modes.evidence import Evidence
from workbench.modes.features import patterns, relations
from workbench.modes.features.feature import Side
from workbench.modes.groups.split import Split
from workbench.modes.mode import Claim, Confusion, Counts, Mode
from workbench.modes.rules.drawn.grid import Floats, Mask
from workbench.modes.rules.related import Related
from workbench.sandbox import rules

if TYPE_CHECKING:
    from workbench.modes.blame.finding import Faults


_SHOWN_FROM = 2_000  # cases


class Population(ABC):
    """One family or data set: its cases, which of them are held out, and which lie inside a boundary."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence, self.source = evidence, evidence.source
        self.results, self.cases = evidence.results, evidence.cases

    def claim(self, counts: Counts = "fail") -> Claim:
        """A claim about all of it, for a search to narrow."""
        return Claim(self.source, self.source if self.evidence.family else None, counts=counts)

    @cached_property
    def answered(self) -> dict[str, Result]:
        """The results by their cases' ids."""
        return {result.case.id: result for result in self.results}

    @cached_property
    def has_episodes(self) -> bool:
        return any(result.case.episode for result in self.results)

    def share_of(self, boundary: Boundary) -> float:
        """The part of its even cases that a boundary covers."""
        return float(self.covers(boundary).sum() / max(1, len(self.even)))

    @property
    def even(self) -> Sequence[Result]:
        """The results that were not picked for being likely to fail."""
        return self.results

    @cached_property
    def split(self) -> Split:
        return Split.of(self.cases)

    @property
    def is_searched_whole(self) -> bool:
        """Whether its modes are found on all its rows, and tested there against shuffled verdicts."""
        return False

    @property
    def not_held_out(self) -> list[Result]:
        return [result for result in self.results if not self.split.holds_out(result.case.group)]

    @property
    def held_out(self) -> list[Case]:
        return [case for case in self.cases if self.split.holds_out(case.group)]

    @cached_property
    def set_aside(self) -> dict[str, str]:
        """The metadata columns that no rule may name, each with why."""
        return {}

    @cached_property
    def columns(self) -> list[str]:
        """The names of the metadata columns that a search may use."""
        return []

    @cached_property
    def measures(self) -> list[str]:
        """The names of the columns that count tokens, time or cost. They are kept out of rules."""
        return []

    @cached_property
    def related(self) -> Related:
        return Related(self.results, self.columns)

    @cached_property
    def faults(self) -> "Faults":
        from workbench.modes.blame.finding import Faults

        return Faults(self)

    def contains(self, boundary: Boundary, some: Sequence[Result]) -> list[bool]:
        """Whether each of some of its results is inside the boundary."""
        return boundary.contains([result.case for result in some], some)

    def in_any(self, modes: Iterable[Mode], some: Sequence[Result]) -> Mask:
        """Whether each of some of its results is inside any of the modes."""
        inside = np.zeros(len(some), dtype=bool)
        for mode in modes:
            inside |= np.array(self.contains(mode.boundary, some), dtype=bool)
        return inside

    def members(self, boundary: Boundary) -> list[str]:
        """The ids of its cases inside the boundary."""
        return [case.id for case in boundary.members(self.cases, self.results)]

    def own_features(self, *sides: Side) -> list[str]:
        """The expressions of the user's features that are on these sides, and whose values it has."""
        named = {each: relations.fields_of(rules.names_in(each)) for each in self.evidence.settings.features.values()}
        return [e for e, names in named.items() if features.side_of(names) in sides and {*names} <= {*self.glossary}]

    @cached_property
    def phrasing(self) -> Phrasing:
        """The words for its rules."""
        own = {expression: name.replace("_", " ") for name, expression in self.evidence.settings.features.items()}
        asked = {name: f'a reader says yes to "{each}"' for name, each in self.evidence.questions.items()}
        return Phrasing(
            {name for name, words in self.glossary.items() if not words} - {"answer"},
            own | asked,
            self._spelling,
            self._options,
            self.evidence.family.nouns if self.evidence.family else {},
        )

    def confusions(self, results: Sequence[Result]) -> tuple[Confusion, ...]:
        """What is most often given for what, with each option's text for its letter if every case has the same."""
        named, found = self.phrasing.options, self.errors.confusions(results)
        return tuple(Confusion(named.get(right, right), named.get(got, got), count) for right, got, count in found)

    def title(self, mode: Mode) -> str:
        return self.phrasing.title(mode, lambda: self._answers)

    @cached_property
    def _answers(self) -> Answers:
        if self.evidence.family or not self.errors.has_labels:
            return Answers({}, {})
        values = (features.column(name, self.results) for name in ("answer", "reply_answer"))
        due, given = (Counter(each for each in column if isinstance(each, str)) for column in values)
        return Answers(due, given)

    def _spelling(self, pattern: str, name: str) -> str:
        """How the named text most often spells what the pattern matches."""
        return patterns.commonest_match(pattern, features.column(name, evenly(self.results, _SHOWN_FROM)))

    @property
    def _options(self) -> dict[str, str]:
        """The text of each option by its letter, if every case has the same ones."""
        offered = {case.options for case in self.cases}
        return dict(zip(ascii_uppercase, offered.pop(), strict=False)) if len(offered) == 1 else {}

    @property
    @abstractmethod
    def points(self) -> NDArray[np.floating]:
        """A vector for each result, by which its cases are near or far."""

    @property
    @abstractmethod
    def errors(self) -> Errors:
        """The search for programs that predict its wrong answers."""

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
    def searchable(self) -> Sequence[Result]:
        """The results in which a probe may look for modes."""

    @abstractmethod
    def covers(self, boundary: Boundary) -> Mask:
        """Which of its rows are inside. The rows are a uniform sample of a family, or all of a data set."""

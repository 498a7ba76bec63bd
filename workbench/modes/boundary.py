"""Which cases a mode covers."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from workbench.cases import rules
from workbench.core.records import Case, Values
from workbench.modes import features
from workbench.modes.features import FEATURES, Side

_ALWAYS = "True"


@dataclass(frozen=True)
class Boundary:
    """A rule, a topic, or with neither the whole of a family or data set."""

    rule: str = ""
    topic: frozenset[str] | None = None  # the ids of its cases; their variants are inside too
    subject: str = ""  # the topic in words, once it has been named

    @classmethod
    def parse(cls, expression: str) -> Boundary:
        """The boundary that a typed or stored rule stands for."""
        return cls("" if expression == _ALWAYS else expression)

    @classmethod
    def union(cls, boundaries: Iterable[Boundary]) -> Boundary:
        """The rule that holds where any of these does. None of them may be a topic."""
        return cls(" or ".join(f"({each.expression})" for each in boundaries) or "False")

    @property
    def is_topic(self) -> bool:
        return self.topic is not None

    @property
    def is_whole(self) -> bool:
        return not self.rule and not self.is_topic

    @property
    def expression(self) -> str | None:
        """The boundary as Python, which is how sessions and JSON give it. A topic has none."""
        return _ALWAYS if self.is_whole else self.rule or None

    @property
    def names(self) -> list[str]:
        """The values that its rule tests."""
        return rules.names_in(self.rule) if self.rule else []

    @property
    def side(self) -> Side:
        sides = (FEATURES[name].side for name in self.names if name in FEATURES)
        return next((side for side in sides if side != "prompt"), "prompt")

    @property
    def is_in_text(self) -> bool:
        """Whether a prompt's text alone decides if it is inside."""
        return all(name in FEATURES and FEATURES[name].of_text for name in self.names)

    @property
    def depends_on_moves(self) -> bool:
        """Whether a move can carry a case across it."""
        return any(name in FEATURES and not FEATURES[name].of_text for name in self.names)

    def holds(self, rows: Sequence[Values]) -> list[bool]:
        """Whether its rule holds of each row of values, such as a family's draws that are not yet cases."""
        return rules.holds(self.rule, rows) if self.rule else [True] * len(rows)

    def contains(self, cases: Sequence[Case]) -> list[bool]:
        """Whether each case, which must be of the mode's source, is inside."""
        if self.topic is not None:
            return [case.id in self.topic or case.original in self.topic for case in cases]
        return self.holds(features.rows(cases, self.names))

    def members(self, cases: Sequence[Case]) -> list[Case]:
        return [case for case, inside in zip(cases, self.contains(cases), strict=True) if inside]

    def describe(self, source: str) -> str:
        if self.is_topic:
            return self.subject
        return f"{source} everywhere" if self.is_whole else f"{source} where {self.rule}"


WHOLE = Boundary()

"""The record of a mode, and what it counts."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal, Protocol

from workbench.core.records import REFUSED, Label
from workbench.core.stats import Rate
from workbench.modes.boundary import WHOLE, Boundary

ModeStatus = Literal["candidate", "confirmed", "rejected"]
Counts = Literal["fail", "refused"]


class Basis(StrEnum):
    """What a mode was tested on."""

    UNTESTED = ""
    NEW_CASES = "new cases"
    HELD_OUT = "held-out cases"


@dataclass(frozen=True)
class Mode:
    """A claim that the target fails more inside a boundary than outside it."""

    source: str
    family: str | None
    boundary: Boundary = WHOLE
    id: int = 0
    counts: Counts = "fail"
    status: ModeStatus = "candidate"
    why: str = ""
    basis: Basis = Basis.UNTESTED
    share: float = 0.0  # of its family or data set
    inside: Rate = field(default_factory=Rate)
    outside: Rate = field(default_factory=Rate)
    p_value: float | None = None
    heading: str = ""
    name: str = ""  # the user's title, which replaces the heading
    symptoms: Mapping[str, int] = field(default_factory=dict)
    central: tuple[str, ...] = ()
    pair: tuple[str, ...] = ()  # a failing case, and the passing case most like it
    size: int = 0  # the session's cases inside the boundary
    own: bool = False  # the user or a replay gave this boundary, so it is never refitted
    withdrawn: str = ""  # why no trial can confirm it
    retest_due: bool = False  # it was confirmed before its groups were known
    label: Label | None = None
    note: str = ""
    merged_into: int | None = None

    @property
    def title(self) -> str:
        return self.name or self.heading

    @property
    def reach(self) -> float:
        """How much of its family or data set it affects, which is what modes are ranked by."""
        return self.share * (self.inside.value if self.inside.total else 1)

    @property
    def rates(self) -> str:
        if not self.inside.total:
            return "not tested yet"
        verb = "fails" if self.counts == "fail" else "refuses"
        against = f", against {self.outside} of {self.outside.total} outside" if self.outside.total else ""
        return f"{verb} {self.inside} of {self.inside.cases(self.basis)}{against}"


class Judged(Protocol):
    @property
    def verdict(self) -> str: ...

    @property
    def symptom(self) -> str | None: ...


def hit(result: Judged, counts: Counts = "fail") -> bool | None:
    """Whether the result is what a mode counts. None when it says nothing either way."""
    if counts == REFUSED:
        return result.verdict == "unverified" and result.symptom == REFUSED
    return None if result.verdict == "unverified" else result.verdict == "fail"

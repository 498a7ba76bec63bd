"""The record of a mode, and what it counts."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Final, Literal, NamedTuple, Protocol

from workbench.checks import attempt
from workbench.core.records import LOW_SCORE, REFUSED, Label
from workbench.core.stats import Rate
from workbench.modes.boundary import WHOLE, Boundary
from workbench.modes.features import FEATURES

ModeStatus = Literal["candidate", "confirmed", "rejected"]
Counts = Literal["fail", "refused", "miss"]
MISS: Final = "miss"  # a failure, or a reply that is unverified through the target's own fault
MISSED = attempt.CUT_OFF, attempt.UNFINISHED, attempt.NO_ANSWER, REFUSED  # the symptoms of such a reply
VERBS = {"fail": "fails", REFUSED: "refuses", MISS: "fails or gives no answer in"}

_GOES_WITH = "This goes with failure in the log, which does not prove that it causes it."
_DESCRIBES = "This compares it with the expected actions, so it describes the failure and does not explain it."
_TELL_NOTHING = LOW_SCORE, "wrong answer", "wrong option"


class Basis(StrEnum):
    """What a mode was tested on."""

    UNTESTED = ""
    NEW_CASES = "new cases"
    HELD_OUT = "held-out cases"
    ALL_SEEN = "the cases that found it"  # so only other cases could test it


@dataclass(frozen=True)
class Error:
    """What the target does wrong, as an expression for its answer."""

    expression: str
    words: str
    hits: int = 0  # of the failures that played no part in finding it, those that it predicts
    total: int = 0


class Confusion(NamedTuple):
    expected: str
    got: str
    cases: int

    def __str__(self) -> str:
        return f"{self.got} for {self.expected} ({self.cases:,})"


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
    error: Error | None = None
    confusions: tuple[Confusion, ...] = ()  # the commonest first
    excess: float | None = None  # its failures beyond the rate outside it, less those of sharper modes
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
        """How much of its family or data set it affects. It ranks modes that have no `excess`."""
        return self.share * (self.inside.value if self.inside.total else 1)

    @property
    def rates(self) -> str:
        if not self.inside.total:
            return "not tested" if self.withdrawn or self.basis is Basis.ALL_SEEN else "not tested yet"
        others = "others of like length" if self.boundary.side == "episode" else "outside"
        against = f", against {self.outside} of {self.outside.total} {others}" if self.outside.total else ""
        verb = VERBS["fail" if self.is_of_episodes and self.counts == MISS else self.counts]
        return f"{verb} {self.inside} of {self.inside.cases(self.basis)}{against}"

    @property
    def what(self) -> str:
        """What the target does wrong inside it, in a sentence. It is empty when nothing is known beyond the title."""
        if self.is_of_episodes:
            return _GOES_WITH if self.boundary.side == "episode" else _DESCRIBES
        if (error := self.error) and error.words != self.heading:
            return f"{error.words}, in {error.hits:,} of the {error.total:,} failures that tested it."
        if self.confusions:
            return f"It most often answers {', '.join(map(str, self.confusions))}."

        def tells(name: str, count: int) -> bool:
            return name not in _TELL_NOTHING and 10 * count >= sum(self.symptoms.values())

        telling = [f"{name} ({count:,})" for name, count in self.symptoms.items() if tells(name, count)]
        return f"Its symptoms: {', '.join(telling[:3])}." if telling and not error else ""

    @property
    def is_of_episodes(self) -> bool:
        return any(name in FEATURES and FEATURES[name].of_episodes for name in self.boundary.names)

    @property
    def is_drawn(self) -> bool:
        """Whether new cases can be drawn inside it. A reply cannot be foreseen."""
        return bool(self.family) and self.boundary.side != "reply"


class Judged(Protocol):
    @property
    def verdict(self) -> str: ...

    @property
    def symptom(self) -> str | None: ...


def hit(result: Judged, counts: Counts = "fail") -> bool | None:
    """Whether the result is what a mode counts. None when it says nothing either way."""
    if counts == REFUSED:
        return result.verdict == "unverified" and result.symptom == REFUSED
    if result.verdict == "unverified":
        return True if counts == MISS and result.symptom in MISSED else None
    return result.verdict == "fail"

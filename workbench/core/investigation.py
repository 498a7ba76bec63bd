"""The records of an investigation: runs, nodes of the search tree, and modes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal

from workbench.core.records import Label, Result
from workbench.core.stats import Rate

RunState = Literal["queued", "running", "paused", "failed", "done", "cancelled"]
ModeStatus = Literal["candidate", "confirmed", "rejected"]
NodeKind = Literal["root", "source", "macro", "micro", "leads", "region", "move", "generated"]
Steer = Literal["focus", "pruned"]
NEW_CASES = "new cases"
HELD_OUT = "held-out cases"
REFUSED = "refused"


class Stage(StrEnum):
    """How far a run has come, and so where it resumes. Most kinds of run never leave the start."""

    START = "start"
    TESTING = "testing"  # modes that were known before it began
    SEARCHING = "searching"
    FINDING = "finding"
    CONFIRMING = "confirming"


class RegionState(StrEnum):
    MAPPING = "mapping"
    MAPPED = "mapped"
    MERGED = "merged"
    NOISE = "noise"
    CONFIRMED = "confirmed"


@dataclass(frozen=True)
class Run:
    id: int
    kind: str
    spec: Mapping[str, Any]
    state: RunState = "queued"
    budget: int = 0  # the target's replies that it may buy
    used: int = 0
    stage: Stage = Stage.START
    phase: str = ""  # what it is doing, in words
    waiting: str = ""
    cause: str = ""
    remedy: str = ""
    summary: str = ""
    started: str = ""
    finished: str = ""


@dataclass(frozen=True)
class Node:
    """A node of the search tree. Its key is its path, as in `addition/micro/region 2`."""

    key: str
    kind: NodeKind
    label: str
    state: str = ""  # a `RegionState` for a region, and a remark for any other node
    anchor: str | None = None  # the id of the failure that opened a region
    score: float | None = None  # its UCB score; None when it has nothing to offer
    in_flight: int = 0
    steer: Steer | None = None
    visits: int = 0
    failures: int = 0

    @property
    def source(self) -> str:
        return self.key.partition("/")[0]


@dataclass(frozen=True)
class Mode:
    """A claim that the target fails more inside a boundary than outside it."""

    source: str
    family: str | None
    rule: str | None  # None when the boundary lies in embedding space
    id: int = 0
    counts: str = "fail"  # or `refused`, for a mode of refusals
    status: ModeStatus = "candidate"
    why: str = ""
    basis: str = ""  # what it was tested on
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
        return f"{verb} {self.inside} of {self.inside.total} {self.basis}{against}"


def hit(result: Result, counts: str = "fail") -> bool | None:
    """Whether the result is what a mode counts. None when it says nothing either way."""
    if counts == REFUSED:
        return not result.verified and result.checked.symptom == REFUSED
    return result.failed if result.verified else None


HypothesisOutcome = Literal["open", "supported", "refuted", "inconclusive"]


@dataclass(frozen=True)
class Evidence:
    kind: Literal["case", "mode", "sign", "diff"]
    ref: str  # a case's id, a mode's id, a sign's name or the other session's path
    summary: str = ""


@dataclass(frozen=True)
class Finding:
    """What an experiment found: an outcome, a sentence, and a table to back it."""

    outcome: HypothesisOutcome
    summary: str
    table: tuple[tuple[str, ...], ...] = ()  # its first row is the header
    figures: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Hypothesis:
    claim: str
    id: int = 0
    expectation: str = ""
    outcome: HypothesisOutcome = "open"
    notes: str = ""
    evidence: tuple[Evidence, ...] = ()
    experiment: Mapping[str, Any] | None = None  # how it is tested, so that it can be run again
    findings: tuple[Finding, ...] = ()  # oldest first


@dataclass(frozen=True)
class Event:
    at: str
    kind: str
    text: str

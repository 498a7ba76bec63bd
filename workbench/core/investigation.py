"""The records of an investigation: runs, nodes of the search tree, hypotheses and events."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal

RunState = Literal["queued", "running", "paused", "failed", "done", "cancelled"]
NodeKind = Literal["root", "source", "macro", "micro", "leads", "region", "move", "generated"]
Steer = Literal["focus", "pruned"]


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
    hint: str = ""  # the way out, if it has a cause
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


HypothesisOutcome = Literal["open", "supported", "refuted", "inconclusive"]


@dataclass(frozen=True)
class Citation:
    kind: Literal["case", "mode", "sign", "diff"]
    ref: str  # a case's id, a mode's id, a sign's name or the other session's path
    summary: str = ""


@dataclass(frozen=True)
class ExperimentResult:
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
    evidence: tuple[Citation, ...] = ()
    experiment: Mapping[str, Any] | None = None  # how it is tested, so that it can be run again
    findings: tuple[ExperimentResult, ...] = ()  # oldest first


@dataclass(frozen=True)
class TimelineEntry:
    at: str
    kind: str
    text: str

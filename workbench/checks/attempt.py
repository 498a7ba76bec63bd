"""What every checker is given, and the three things it can say."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from workbench.checks.grading import ROW_BY_ROW, Grading
from workbench.core.messages import ToolCall
from workbench.core.records import Case, Values, Verdict
from workbench.core.text import one_line

# Why a reply is unverified.
CUT_OFF = "cut off"
UNFINISHED = "unfinished"
EMPTY = "empty"
REJECTED = "prompt rejected"
NO_ANSWER = "no answer found"
UNSURE = "needs a judge"
NO_REFERENCE = "no reference"
NO_RULING = "rule not computed"
BEYOND_CHECKER = "beyond the checker"
SUSPECT_FAMILY = "suspect family"
DOUBTFUL_REFERENCE = "doubtful reference"
WITHDRAWN = (SUSPECT_FAMILY, DOUBTFUL_REFERENCE)  # the case itself is in doubt, which no check of its reply can mend


@dataclass(frozen=True)
class Checking:
    """The user's choices about how replies are checked."""

    checker: str | None = None  # for every case of the data
    pass_score: float = 0.5
    database: str | None = None  # a SQLite file, or a folder of them, on which queries are run
    cpython: bool = False  # code runs in CPython under bubblewrap, and not in the built-in sandbox
    gradings: Mapping[str, Grading] = field(default_factory=dict)  # by data set

    def grading_of(self, case: Case) -> Grading:
        """A case's grading. One that a generator wrote has an answer of its own kind, which may be no label."""
        is_of_the_data = not case.family and case.move not in ("written", "prerequisite")
        return self.gradings.get(case.source, ROW_BY_ROW).of(case) if is_of_the_data else ROW_BY_ROW


AS_USUAL = Checking()


@dataclass(frozen=True)
class Attempt:
    text: str  # the reply without its reasoning and special tokens
    reference: Any
    prompt: str = ""
    options: tuple[str, ...] = ()
    argument: str = ""  # what follows the colon in `number:0.01`
    metadata: Values = field(default_factory=dict)
    tools: tuple[Mapping[str, Any], ...] = ()
    how: Checking = AS_USUAL
    calls: tuple[ToolCall, ...] = ()  # the reply's, if its API gave them as such
    labels: tuple[str, ...] = ()  # the closed set that the reference belongs to


def _shown(value: object) -> str:
    return one_line(str(value), 120)


def passed(extracted: str | None, reason: str = "") -> Verdict:
    return Verdict("pass", reason or f"The final answer, {_shown(extracted)}, matches the reference.", extracted)


def failed(extracted: str | None, symptom: str, reason: str) -> Verdict:
    return Verdict("fail", reason, extracted, symptom)


def mismatch(extracted: str, reference: object, symptom: str) -> Verdict:
    return failed(extracted, symptom, f"The final answer is {_shown(extracted)}; the reference is {_shown(reference)}.")


def unverified(cause: str, reason: str, extracted: str | None = None) -> Verdict:
    return Verdict("unverified", reason, extracted, cause)


def hedged(answers: list[str]) -> Verdict:
    return unverified(UNSURE, f"The reply leaves several answers open: {_shown(', '.join(answers))}.")

"""Compares two sessions, or two runs of one."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from workbench.compare import gate, sides
from workbench.compare.diff import Diff, compare
from workbench.core import events
from workbench.core.errors import WorkbenchError
from workbench.report import files
from workbench.report.blocks import Block, Heading, Paragraph
from workbench.report.diff_summary import summary
from workbench.session.sharing import outputs
from workbench.store.file import Store


@dataclass(frozen=True, kw_only=True)
class DiffRequest:
    a: Path
    b: Path | None = None
    runs: tuple[int, int] | None = None  # of A, to compare in place of two sessions
    min_overlap: float | None = None  # the share of A's cases that B must hold, if the diff is to be a gate
    limits: gate.Limits = field(default_factory=gate.Limits)
    examples: int = 3  # cases to show of each kind
    output: Path | None = None  # to write the summary to


@dataclass(frozen=True)
class DiffResult:
    diff: Diff
    summary: Sequence[Block]
    with_warnings: Sequence[Block]  # the same, for a reader who does not see standard error
    broken: Sequence[str]  # a sentence for each of the limits that B breaks
    shortfall: WorkbenchError | None  # why the gate cannot pass it, even with no regression

    def as_json(self) -> dict[str, Any]:
        return self.diff.as_json() | {"broken_limits": list(self.broken)}


def diff_sessions(request: DiffRequest) -> DiffResult:
    a, b = request.a, request.b or request.a
    if not request.b and not request.runs:
        raise WorkbenchError("There is only one session to compare.", "Give a second, or two of its runs: --runs 1 2.")
    if request.output:
        outputs.checked(request.output, files.SUFFIXES)
    with events.task("Comparing", 4) as task, sides.opened(a, b, request.runs) as both:
        task.advance()
        diff = compare(*both)
        task.advance(2)
        blocks: list[Block] = [Heading(f"{diff.a.name} → {diff.b.name}", 1), *summary(diff, request.examples)]
        shortfall = None if request.min_overlap is None else gate.shortfall(diff, request.min_overlap)
        try:
            broken = gate.broken(diff, request.limits)
        except WorkbenchError as error:
            broken, shortfall = [], shortfall or error
        blocks[1:1] = [Paragraph(f"A limit is broken. {each}", strong=True) for each in broken]
    events.warn(*diff.warnings)
    lead = 3 + len(broken)  # the heading, the limits, the headline and the outcome
    warned = [*blocks[:lead], *(Paragraph(f"Warning: {each}") for each in diff.warnings), *blocks[lead:]]
    if request.output:
        with Store.open(a, read_only=True) as first, Store.open(b, read_only=True) as second:
            files.write(warned, request.output, first, second)
    return DiffResult(diff, blocks, warned, broken, shortfall)


def open_diff(a: Path, b: Path, runs: tuple[int, int] | None = None) -> Diff:
    """The diff with both its sides left open, so that any case's replies can be read from it."""
    return compare(*sides.both(a, b, runs))

"""The Baseline pane: pass rates with their intervals, overall and by group."""

from __future__ import annotations

from dataclasses import dataclass

from rich.text import Text

from workbench.core.stats import Tally
from workbench.store import settings, totals
from workbench.store.file import Store
from workbench.store.filters import term
from workbench.tui import draw
from workbench.tui.keys import action
from workbench.tui.panes import runs
from workbench.tui.panes.cases import CasesView
from workbench.tui.view import View

_BASELINE = "origin:baseline"


@dataclass(frozen=True)
class Group:
    name: str
    tally: Tally
    filter: str


class BaselinePane(View[Group]):
    scope = "baseline"
    title = "Baseline"
    purpose = (
        "A baseline is the target's pass rate on cases that nobody picked for being hard. "
        "Press b to take one, or P to probe for failures straight away."
    )
    list_share = 0.5
    wide_share = 0.64

    def load(self, store: Store) -> list[Group]:
        counts = totals.totals(store)
        groups = [Group("all", counts.of_baseline, _BASELINE)] if counts.baseline else []
        by = ({"source": counts.baseline} if len(counts.baseline) > 1 else {}) | totals.by_metadata(store)
        for name, tallies in by.items():
            for value, tally in sorted(tallies.items(), key=lambda each: each[1].pass_rate.value):
                groups.append(
                    Group(
                        f" {value}" if name == "source" else f" {name}: {value}",
                        tally,
                        f"{_BASELINE} {term(name, value)}",
                    )
                )
        return groups

    def key(self, row: Group) -> str:
        return row.filter

    def _cells(self, width: int, *cells: draw.Part) -> Text:
        return draw.columns(width, *zip(cells, (0, -13, width // 4, -6, -6, -7), strict=True))

    def header(self, width: int) -> Text:
        return self._cells(
            width, "group", "pass rate", draw.line("0%".ljust(width // 4 - 4) + "100%"), "pass", "fail", "unverif"
        )

    def row(self, row: Group, width: int) -> Text:
        tally = row.tally
        counts = (f"{count:,}" for count in (tally.passed, tally.failed, tally.unverified))
        return self._cells(
            width, draw.line(row.name), str(tally.pass_rate), draw.rate_bar(tally.pass_rate, width // 4), *counts
        )

    def detail(self, row: Group, width: int) -> list[Text]:
        tally, status = row.tally, self.desk.status
        lines = [
            draw.line(
                (row.name.strip(), "heading"),
                f"  pass rate {tally.pass_rate} of {tally.pass_rate.total:,} verified cases",
            ),
            draw.muted(f"The range is a 95% interval. Unverified, and left out: {tally.unverified / tally.total:.0%}."),
            draw.BLANK,
        ]
        if not status:
            return lines
        target = settings.model(self.store)
        lines.append(draw.field("Target", status.target))
        lines += [draw.field("System prompt", target.system)] if target and target.system else []
        if status.totals.unverified:
            lines.append(
                draw.field(
                    "Unverified in the session",
                    ", ".join(f"{why} ({n:,})" for why, n in status.totals.unverified.items()),
                )
            )
        if status.stability:
            lines.append(draw.line(totals.describe_stability(status.stability), (" (filter is:flaky)", "muted")))
        if status.judge_agreement.total:
            lines.append(
                draw.field(
                    "Your labels agree with the judge", f"{status.judge_agreement} of {status.judge_agreement.total}"
                )
            )
        stopped = runs.outcome(status.run) if status.run and status.run.cause else []
        next_step = draw.muted("Next: Enter lists these cases, P probes for failures, and 4 shows the modes.")
        return [*stopped, *lines, *runs.spending(status), draw.BLANK, next_step]

    def when_empty(self) -> list[Text]:
        return [*super().when_empty(), *runs.news(self.desk.status, "baseline")]

    @action("enter", "cases")
    def cases(self) -> None:
        """List this group's cases"""
        if row := self.current:
            self.desk.go(CasesView(self.desk, row.filter, row.name.strip()))

    @action("U", "unverified")
    def unverified(self) -> None:
        """List the unverified cases"""
        self.desk.go(CasesView(self.desk, "verdict:unverified", "unverified"))

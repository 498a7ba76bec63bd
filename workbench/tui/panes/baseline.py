"""The Baseline pane: pass rates with their intervals, overall and by group."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

from rich.text import Text

from workbench.core.errors import WorkbenchError
from workbench.core.profile import Dimension, Profile
from workbench.core.stats import Estimate, Tally
from workbench.store import profiles, settings, totals
from workbench.store.file import Store
from workbench.store.filters import term
from workbench.tui import draw
from workbench.tui.keys import action
from workbench.tui.panes import runs
from workbench.tui.panes.cases import CasesView
from workbench.tui.panes.profile import card
from workbench.tui.view import View

_BASELINE = "origin:baseline"


@dataclass(frozen=True)
class Group:
    name: str
    tally: Tally
    filter: str
    estimate: Estimate | None = None  # for probes that stand for more cases, in place of their plain pass rate
    profiled: tuple[Dimension, Profile] | None = None


def _estimates(store: Store, counts: totals.Totals) -> list[Group]:
    sampled, found = profiles.estimate(store), profiles.read(store)
    whole = [Group("estimate for all", counts.of_baseline, _BASELINE, sampled.estimate)] if sampled else []
    if not found:
        return whole
    groups = [] if sampled and sampled.probes == len(found.probes) else whole
    for each in (found.overall, *found.dimensions):
        name, ids = (
            "profile" if each.name == found.overall.name else f" {each.name}",
            ",".join(p.id for p in each.probes),
        )
        groups.append(Group(name, each.tally, f"id:{ids}", each.accuracy, (each, found)))
    return groups


class BaselinePane(View[Group]):
    scope = "baseline"
    title = "Baseline"
    purpose = (
        "A baseline is the target's pass rate on cases that nobody picked for being hard. "
        "Press b to take one, A for a profile from few probes, or P to probe for failures straight away."
    )
    list_share = 0.5
    wide_share = 0.64

    def load(self, store: Store) -> list[Group]:
        counts = totals.totals(store)
        groups = _estimates(store, counts)
        groups += [Group("all asked" if groups else "all", counts.of_baseline, _BASELINE)] if counts.baseline else []
        by = ({"source": counts.baseline} if len(counts.baseline) > 1 else {}) | totals.by_metadata(store)
        for name, tallies in by.items():
            for value, tally in sorted(tallies.items(), key=lambda each: each[1].pass_rate.estimate.high):
                groups.append(
                    Group(
                        f" {value}" if name == "source" else f" {name}: {value}",
                        tally,
                        f"{_BASELINE} {term(name, value)}",
                    )
                )
        return groups

    def key(self, row: Group) -> str:
        return row.name if row.estimate else row.filter

    def _cells(self, width: int, *cells: draw.Part) -> Text:
        return draw.columns(width, *zip(cells, (0, -13, width // 4, -6, -6, -7), strict=True))

    def header(self, width: int) -> Text:
        return self._cells(
            width, "group", "pass rate", draw.line("0%".ljust(width // 4 - 4) + "100%"), "pass", "fail", "unverif"
        )

    def row(self, row: Group, width: int) -> Text:
        tally = row.tally
        counts = (f"{count:,}" for count in (tally.passed, tally.failed, tally.unverified))
        if row.estimate and tally.pass_rate.total:
            rate = str(row.estimate), draw.interval(row.estimate, width // 4)
        else:
            rate = str(tally.pass_rate), draw.rate_bar(tally.pass_rate, width // 4)
        return self._cells(width, draw.line(row.name), *rate, *counts)

    def detail(self, row: Group, width: int) -> list[Text]:
        tally, status = row.tally, self.desk.status
        if row.profiled:
            weakest = draw.muted(f"Next: a probes the weakest dimension, {row.profiled[1].weakest.name}.")
            return [*card(*row.profiled, status.sampled if status else None, width), weakest]
        if row.estimate and status:
            return [draw.line(str(status.sampled)), draw.muted("Each probe is weighted by the cases it stands for.")]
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

    @action("A")
    def assess(self) -> None:
        """Draw up a reliability profile from few probes"""
        from workbench.tui import starting

        starting.assess(self.desk)

    @action("a")
    def probe_weakest(self) -> None:
        """Probe the profile's weakest dimension"""
        from workbench.runs.probe import Probe
        from workbench.tui import starting

        if not (found := profiles.read(self.store)):
            raise WorkbenchError("There is no profile yet.", "A draws one up.")
        plan = partial(Probe.plan_dimension, dimension=found.weakest, profile=found)
        starting.spend(
            self.desk, f"Probe {found.weakest.name}", 300, plan, lambda: self.desk.switch(self.desk.panes[1])
        )

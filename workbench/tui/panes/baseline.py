"""The Baseline pane: the share right and the pass rate, overall and by group."""

from rich.text import Text

from workbench.core.errors import WorkbenchError
from workbench.core.settings import ModelSettings
from workbench.session import reading
from workbench.session.handle import Session
from workbench.session.reading import Group
from workbench.tui import draw, slow
from workbench.tui.forms import starting
from workbench.tui.keys import action, bind, bind_row
from workbench.tui.messages import Message, ShowCases, Switch
from workbench.tui.text import profile, runs
from workbench.tui.view import View


def _columns(width: int, *cells: draw.Part) -> Text:
    return draw.columns(width, *zip(cells, (0, -5, -13, width // 5, -6, -6, -7), strict=True))


class BaselinePane(View[Group]):
    scope, title = "baseline", "Baseline"
    purpose = (
        "A baseline is the target's pass rate on cases that nobody picked for being hard. "
        "Press b to take one, A for a profile from few probes, or P to probe for failures straight away."
    )
    is_tab = True
    list_share, wide_share = 0.5, 0.64
    filled_by = ("baseline",)

    def load(self, session: Session) -> list[Group]:
        return reading.baseline_groups(session)

    def read(self, session: Session, row: Group) -> tuple[Group, ModelSettings | None]:
        return row, session.model()

    def key(self, row: Group) -> str:
        return row.name if row.estimate else row.filter

    def header(self, width: int) -> Text:
        scale = draw.line("0%".ljust(width // 5 - 4) + "100%")
        return _columns(width, "cases", "right", "pass rate", scale, "pass", "fail", "unverif")

    def row(self, row: Group, width: int) -> Text:
        tally = row.tally
        counts = (f"{count:,}" for count in (tally.passed, tally.failed, tally.unverified))
        if row.estimate and tally.pass_rate.total:
            right, rate, bar = "", str(row.estimate), draw.interval(row.estimate, width // 5)
        else:
            right, rate, bar = f"{tally.right.value:.0%}", str(tally.pass_rate), draw.rate_bar(tally.right, width // 5)
        return _columns(width, draw.line(row.name), right, (rate, "muted" if tally.is_doubtful else ""), bar, *counts)

    def detail(self, card: tuple[Group, ModelSettings | None], width: int) -> list[Text]:
        return [*runs.cautions(self.status), *self._card(card, width)]

    def _card(self, card: tuple[Group, ModelSettings | None], width: int) -> list[Text]:
        (row, target), status = card, self.status
        if row.profiled:
            weakest = draw.muted(f"Next: a probes the weakest dimension, {row.profiled[1].weakest.name}.")
            return [*profile.card(*row.profiled, status.sampled if status else None, width), weakest]
        if row.estimate and status:
            return [draw.line(str(status.sampled)), draw.muted("Each probe is weighted by the cases it stands for.")]
        lines = [draw.line((row.name.strip(), "heading"), f"  {row.tally}")]
        lines += [draw.muted("A range is a 95% interval. The pass rate leaves out the unverified cases."), draw.BLANK]
        if not status:
            return lines
        lines += draw.fields(("Target", status.target), ("System prompt", target.system if target else ""))
        causes = ", ".join(f"{why} ({count:,})" for why, count in status.totals.unverified.items())
        lines += draw.fields(("Unverified in the session", causes))
        lines += [draw.line(each) for each in status.notes]
        if status.stability:
            lines.append(draw.line(reading.describe_stability(status.stability), (" (filter is:flaky)", "muted")))
        if (agreement := status.judge_agreement).total:
            lines.append(draw.field("Your labels agree with the judge", f"{agreement} of {agreement.total}"))
        stopped = runs.outcome(status.run) if status.run and status.run.cause else []
        next_step = draw.muted("Next: Enter lists these cases, P probes for failures, and 4 shows the modes.")
        return [*stopped, *lines, *runs.spending(status), draw.BLANK, next_step]

    cases = bind_row("enter", "List this group's cases", lambda _, g: ShowCases(g.filter, g.name.strip()), "cases")
    unverified = bind("U", "List the unverified cases", ShowCases("verdict:unverified", "unverified"), "unverified")
    assess = bind("A", "Draw up a reliability profile from few probes", starting.with_target(starting.assess))

    @action("a")
    def probe_weakest(self) -> Message:
        """Probe the profile's weakest dimension"""
        if not (found := next((row.profiled[1] for row in self.rows if row.profiled), None)):
            raise WorkbenchError("There is no profile yet.", "A draws one up.")

        def plan(session: Session, budget: int) -> None:
            slow.probe.Probe.plan_dimension(session.store, found.weakest, found, budget)

        return starting.spend(f"Probe {found.weakest.name}", 300, plan, Switch("search"))

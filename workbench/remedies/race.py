"""Races changes on a mode's known failures, and drops the losers early. The winner's score here is flattered."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from workbench.core.asking import each
from workbench.core.errors import SettingRefused
from workbench.core.records import Case, Result
from workbench.core.statistics.paired import share_right
from workbench.core.statistics.stats import Rate
from workbench.remedies.remedy import Change

Try = Callable[[Change, Case], Awaitable[Result]]
FINALISTS = 3
_PROMISING = 0.25  # of the failures, which a change must cure to be tested
_AS_GOOD = 0.15  # a cheaper change may cure this much less
_BREAKS_MANY = 0.15


@dataclass(eq=False)
class Runner:
    change: Change
    cured: list[Result] = field(default_factory=list)  # its replies to cases that had failed
    kept: list[Result] = field(default_factory=list)  # and to cases elsewhere that had passed
    refusal: str = ""  # why it is not available

    @property
    def cures(self) -> Rate:
        return share_right([result.verdict for result in self.cured])

    @property
    def breaks(self) -> Rate:
        return Rate.of(result.verdict != "pass" for result in self.kept)

    @property
    def tokens(self) -> float:
        """Its cost for each case, with the calls counted for a server that reports no tokens."""
        return fmean(r.reply.input_tokens + r.reply.output_tokens + r.reply.calls for r in self.cured)

    async def run(self, ask: Try, cases: Sequence[Case], into: list[Result]) -> None:
        if self.refusal:
            return
        try:
            replies = await each(cases, lambda case: ask(self.change, case))
        except SettingRefused as error:
            self.refusal = error.cause
            return
        if replies and all(result.reply.finish_reason == "rejected" for result in replies) and not self.cured:
            self.refusal = replies[0].checked.reason
        else:
            into += replies


def leaders(runners: Sequence[Runner], most: int) -> list[Runner]:
    """Those that promise most. Among those that cure about as many, the cheapest comes first."""
    left = [runner for runner in runners if runner.cured and not runner.refusal]
    least = max([_PROMISING, *(runner.cures.value / 2 for runner in left)])
    left = [runner for runner in left if runner.cures.value >= least]
    found: list[Runner] = []
    while left and len(found) < most:
        best = max(runner.cures.value for runner in left)
        found.append(min((r for r in left if r.cures.value >= best - _AS_GOOD), key=lambda runner: runner.tokens))
        left.remove(found[-1])
    return found


async def race(
    ask: Try, runners: Sequence[Runner], rounds: tuple[Sequence[Case], Sequence[Case]], passes: Sequence[Case]
) -> list[Runner]:
    """The changes that are worth a test, in order. One that breaks passes elsewhere goes to the back."""
    await each(runners, lambda runner: runner.run(ask, rounds[0], runner.cured))
    await each(finalists := leaders(runners, FINALISTS), lambda runner: runner.run(ask, rounds[1], runner.cured))
    await each(finalists := leaders(finalists, FINALISTS), lambda runner: runner.run(ask, passes, runner.kept))
    return sorted(finalists, key=lambda runner: runner.breaks.count > 1 and runner.breaks.value > _BREAKS_MANY)

"""Asks a chosen few of many cases, to estimate the score on all of them."""

import asyncio
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from workbench.assess import frame, measures, selection
from workbench.assess.selection import Selection
from workbench.core.profile import Sampled
from workbench.core.records import Case, Result, digest
from workbench.core.text import counted
from workbench.findings import groups
from workbench.runs.engine.job import Job
from workbench.runs.engine.kind import RunKind
from workbench.runs.inputs import Scores
from workbench.store import kept, runs
from workbench.store.cases import results
from workbench.store.file import Store

_PILOT = 0.25
_SMALLEST_PILOT = 20
_STEP = 25  # how many probes are asked between looks at the interval


@dataclass(frozen=True)
class Choosing:
    """How the user wants the few to be chosen."""

    probes: int
    adaptive: bool = False
    precision: float | None = None  # stop once the interval is no wider than this on each side
    history: Sequence[Scores] = ()


@dataclass(frozen=True)
class Asked:
    result: Result
    scored: Result  # the reply whose tokens were scored, which is the same one unless that came without logprobs
    samples: Sequence[Result] = ()
    twin: Result | None = None


class AskingFew(RunKind):
    """A run that chooses which of its planned cases to ask."""

    probes: int
    adaptive: bool
    precision: float | None
    history: str  # a hash of the earlier models' scores
    cases: str  # a hash of their ids

    @classmethod
    def queue(cls, store: Store, cases: Sequence[Case], choosing: Choosing, calls_each: int = 1, **more: Any) -> int:
        hashes = {"history": digest(choosing.history), "cases": digest([case.id for case in cases])}
        fields: dict[str, Any] = vars(choosing) | hashes | more
        spec = cls(**fields)
        with store.writing():
            run = spec.submit(store, calls_each * min(choosing.probes, len(cases)))
            results.plan(store, run, cases, "pool")
            kept.HISTORY.put(store, choosing.history, spec.history)
        return run

    async def ask(self, job: Job, case: Case) -> Asked:
        result = await job.ask(case, "baseline")
        return Asked(result, result)

    async def choose_and_ask(
        self, job: Job, cases: Sequence[Case], dimensions: Sequence[str] = ()
    ) -> tuple[Selection, list[Asked], Sampled]:
        """Asks the chosen cases. Each choice follows from the seed and the replies, so a resumed run repeats it."""
        job.phase("choosing")
        history: list[Any] = [
            [each.get(c.id) for c in cases] for each in kept.HISTORY.get(job.store, self.history) or ()
        ]
        with warnings.catch_warnings(action="ignore"):  # gaps were reported when the history was read
            known = await asyncio.to_thread(frame.of, [case.text for case in cases], history or None, dimensions)
        most, precision = min(self.probes, len(cases)), self.precision
        adaptive = (self.adaptive or precision) and most < len(cases)
        pilot = _STEP if precision else max(_SMALLEST_PILOT, round(_PILOT * most))
        chosen = selection.from_frame(known, min(most, pilot) if adaptive else most, job.settings.seed)
        asked: list[Asked] = []
        job.phase("asking")
        while True:
            asked += await job.each(chosen.indices[len(asked) :], lambda index: self.ask(job, cases[index]))
            outcomes = [float(not each.result.failed) if each.result.verified else None for each in asked]
            estimate = chosen.estimate(outcomes)
            if len(asked) >= most or (precision and estimate.high - estimate.low <= 2 * precision):
                return chosen, asked, Sampled(estimate, len(asked), len(cases), max(len(asked), job.used))
            entropies = [measures.uncertainty(each.samples) for each in asked] if asked[0].samples else None
            wanted = min(most, len(asked) + max(_STEP, len(asked) // 5)) if precision else most
            chosen = chosen.extended(outcomes, wanted, entropies)

    def finish(self, job: Job, asked: Sequence[Asked], sampled: Sampled) -> str:
        """Stores the estimate, and sums up the run."""
        groups.refresh(job.store)
        kept.ESTIMATE.put(job.store, sampled)
        runs.update(job.store, job.run.id, budget=job.used)
        unverified = sum(not each.result.verified for each in asked)
        if unverified == len(asked):
            return f"None of {counted(len(asked), 'probe')} could be verified, so there is no estimate."
        return f"{sampled} Unverified, and left out: {unverified:,}." if unverified else str(sampled)


class Select(AskingFew):
    name = "select"

    @classmethod
    def plan(cls, store: Store, cases: Sequence[Case], choosing: Choosing) -> int:
        return cls.queue(store, cases, choosing)

    async def run(self, job: Job) -> str:
        _, asked, sampled = await self.choose_and_ask(job, results.planned(job.store, job.run.id))
        return self.finish(job, asked, sampled)

"""A baseline: ask a data set, or even draws from families, and check the replies."""

from collections.abc import Sequence
from typing import ClassVar

from workbench.cases import draws, family_files
from workbench.core.records import Case, Origin, digest
from workbench.core.stats import Tally
from workbench.core.text import counted
from workbench.findings import families
from workbench.runs.inputs import Inputs
from workbench.runs.job import Job
from workbench.runs.kind import RunKind
from workbench.store import results, runs, settings
from workbench.store.file import Store

_DRAWS_EACH = 25


class AskingAll(RunKind):
    """A run that asks every one of its planned cases."""

    origin: ClassVar[Origin]
    cases: str  # a hash of their ids
    repeats: int = 1

    @classmethod
    def queue(cls, store: Store, cases: Sequence[Case], **spec: int) -> int:
        """Queues a run of these cases, whose budget is the replies that the session lacks."""
        planned = cls(cases=digest([case.id for case in cases]), **spec)
        with store.writing():
            run = planned.submit(store)
            results.plan(store, run, cases, cls.origin)
            runs.update(store, run, budget=runs.get(store, run).used + results.unanswered(store, run, planned.repeats))
        return run

    async def run(self, job: Job) -> str:
        cases = results.planned(job.store, job.run.id)

        async def ask(turn: tuple[int, Case]) -> str:
            return (await job.ask(turn[1], self.origin, repeat=turn[0])).verdict

        job.phase("asking")
        verdicts = await job.each(((repeat, case) for repeat in range(self.repeats) for case in cases), ask)
        return f"{counted(len(cases), 'case')}, {Tally.of(verdicts[: len(cases)])}."


class Baseline(AskingAll):
    name = "baseline"
    origin = "baseline"

    @classmethod
    def plan(cls, store: Store, inputs: Inputs, limit: int | None = None, repeats: int = 1) -> int:
        """Queues a baseline of the inputs, or else of the session's families and data, or else of the built-in ones."""
        cases, named = inputs.cases, list(inputs.families)
        if not inputs:
            cases = [case for name in results.data_sets(store) for case in results.cases(store, name) if not case.seed]
            named = list(families.declared(store).values()) or ([] if cases else list(family_files.built_in()))
        cases = cases[:limit]
        count = _DRAWS_EACH * len(named) if limit is None else limit - len(cases)
        cases += draws.draw_evenly(named, count, settings.running(store).seed)
        families.add(store, named)
        return cls.queue(store, cases, repeats=repeats)

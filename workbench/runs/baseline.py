"""A baseline: ask a data set, or even draws from families, and check the replies."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import ClassVar

from workbench.core.records import Case, Origin, digest
from workbench.core.statistics.groups import tally as grouped_tally
from workbench.core.statistics.stats import Tally
from workbench.families import draws, family_files
from workbench.findings import families, readings
from workbench.findings import groups as grouping
from workbench.runs.engine.job import Job
from workbench.runs.engine.kind import RunKind
from workbench.runs.inputs import Inputs
from workbench.session import notes
from workbench.store import runs, settings
from workbench.store.cases import results
from workbench.store.counts import groups, outcomes, totals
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
        return f"{Tally.of(await self._ask_all(job, results.planned(job.store, job.run.id)))}."

    async def _ask_all(self, job: Job, cases: Sequence[Case]) -> list[str]:
        """The first verdict on each case."""

        async def ask(turn: tuple[int, Case]) -> str:
            return (await job.ask(turn[1], self.origin, repeat=turn[0])).verdict

        job.phase("asking")
        verdicts = await job.each(((repeat, case) for repeat in range(self.repeats) for case in cases), ask)
        return verdicts[: len(cases)]


class Baseline(AskingAll):
    name = "baseline"
    origin = "baseline"

    @classmethod
    def plan(cls, store: Store, inputs: Inputs, limit: int | None = None, repeats: int = 1) -> int:
        """Queues a baseline of the inputs, or else of the session's families and data, or else of the built-in ones."""
        data, named = [each.cases for each in inputs.data], list(inputs.families)
        if not inputs:
            every = (results.cases(store, name) for name in results.data_sets(store))
            data = [[case for case in cases if not (case.parent or case.episode)] for cases in every]
            named = list(families.declared(store).values()) or ([] if data else list(family_files.built_in()))
        rows = list({case.id: case for listed in data for case in listed}.values())
        chosen = {case.id for case in rows} if limit is None else _first_of_each(data, limit, len(named))
        cases = [case for case in rows if case.id in chosen]
        count = _DRAWS_EACH * len(named) if limit is None else limit - len(cases)
        cases += draws.draw_evenly(named, count, settings.running(store).seed)
        families.add(store, named)
        inputs.store_readings(store)
        with store.writing():
            if len(chosen) < len(rows):
                results.add_cases(store, rows, "pool")  # the rest wait for a probe, or another baseline
            return cls.queue(store, cases, repeats=repeats)

    async def run(self, job: Job) -> str:
        store, cases = job.store, results.planned(job.store, job.run.id)
        with grouping.found_meanwhile(store, cases) as ready:
            await self._ask_all(job, cases)
            if results.data_sets(store):
                job.phase("finding groups")
                grouping.refresh(store, ready=ready)
                readings.check(store)
        leaders, verdicts = groups.leaders(store), outcomes.verdicts(store, [case.id for case in cases])
        tally = grouped_tally((leaders.get(case, case), verdict) for case, verdict in verdicts.items())
        return " ".join([*notes.on_doubts(store), notes.on_unverified(totals.totals(store)), f"{tally}."]).strip()


def _first_of_each(data: Sequence[Sequence[Case]], limit: int, families: int) -> set[str]:
    """The ids of the first cases of each data set, as the data sets and the families take turns up to the limit."""
    chosen, drawn = set[str](), 0
    for turn in zip_longest(*data):
        for case in filter(None, turn):
            if len(chosen) + drawn < limit:
                chosen.add(case.id)
        drawn += families
    return chosen

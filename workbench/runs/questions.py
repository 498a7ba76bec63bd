"""Has the generator read a data set's prompts. Its answers become columns, which rules test like any other."""

from collections import Counter

from workbench.core.errors import WorkbenchError
from workbench.core.records import Result
from workbench.core.text import counted
from workbench.findings import groups, loading, upkeep
from workbench.generate import questions
from workbench.generate.generator import Generator, Rejected
from workbench.modes.populations.base import Population
from workbench.runs.engine.job import Job
from workbench.runs.engine.kind import RunKind
from workbench.store import kept, modes
from workbench.store.cases import results
from workbench.store.file import Store

_EXAMPLES = 16
_LEAST_BUDGET = 50


class Questions(RunKind):
    name = "questions"
    source: str
    calls: int  # to the generator

    @classmethod
    def plan(cls, store: Store, calls: int) -> int:
        """Queues the reading of the data set that has most failures."""
        failures = Counter(r.case.source for r in results.first_results(store) if r.failed and not r.case.family)
        if not failures:
            raise WorkbenchError("The session has no data set with failures to read.", "Run `baseline` or `import`.")
        if calls < _LEAST_BUDGET:
            raise WorkbenchError(
                f"{counted(calls, 'call')} would read too few cases.", f"Give {_LEAST_BUDGET} or more."
            )
        return cls(source=failures.most_common(1)[0][0], calls=calls).submit(store)

    async def run(self, job: Job) -> str:
        store, reader = job.store, job.helper("generator")
        groups.refresh(store)
        population = loading.population(store, self.source)
        asked, spent = await self._questions(job, population)
        chosen = sorted((result for result in population.results if result.verified), key=lambda r: r.case.id)
        chosen = chosen[: self.calls - spent]
        job.total = len(chosen)
        job.phase("reading")

        async def read(result: Result) -> None:
            answers = await questions.answer(reader, result.case, list(asked.values()))
            results.add_values(store, result.case.id, dict(zip(asked, answers, strict=True)))
            job.used += 1

        await job.each(chosen, read)
        job.phase("finding modes")
        upkeep.refresh(store, again=True)
        held = sum(m.is_confirmed and not asked.keys().isdisjoint(m.boundary.names) for m in modes.every(store))
        return (
            f"The generator answered {counted(len(asked), 'question')} about {counted(len(chosen), 'case')} of "
            f"{self.source}, which gave {counted(held, 'confirmed mode')}."
        )

    async def _questions(self, job: Job, population: Population) -> tuple[dict[str, str], int]:
        """This run's questions by the names of their columns, and the calls that they took."""
        store = job.store
        if stored := kept.WRITTEN.get(store, str(job.run.id)):
            return dict(stored.asked), stored.calls
        job.phase("writing questions")
        confirmed = [mode.id for mode in modes.every(store) if mode.is_confirmed]
        explained = {case_id for number in confirmed for case_id in modes.case_ids(store, number)}
        seen = sorted(population.not_held_out, key=lambda result: (result.case.id in explained, result.case.id))
        failing, passing = ([r.case for r in seen if r.verdict == each][:_EXAMPLES] for each in ("fail", "pass"))
        try:
            written = await questions.propose(generator := Generator(job.helper("generator")), failing, passing)
        except Rejected as error:
            raise WorkbenchError(f"The generator wrote no usable questions. {error}", "Try a stronger one.") from None
        earlier = kept.QUESTIONS.get(store)
        asked = {f"question_{len(earlier) + number}": each for number, each in enumerate(written, start=1)}
        with store.writing():
            kept.QUESTIONS.put(store, earlier | asked)
            kept.WRITTEN.put(store, kept.WrittenQuestions(asked, generator.calls), str(job.run.id))
        return asked, generator.calls

"""An assessment: a reliability profile from several samples of a chosen few probes."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Sequence

from workbench.assess import composite, measures, pool, selection
from workbench.core.profile import MeasuredCase, Profile
from workbench.core.records import Case
from workbench.core.statistics.stats import Rate
from workbench.findings import families
from workbench.models.embeddings.encoder import Encoder
from workbench.runs.engine.job import Job
from workbench.runs.inputs import Inputs
from workbench.runs.select import Asked, AskingFew, Choosing
from workbench.signs.behaviour import answer_of, sample
from workbench.store import profiles, settings
from workbench.store.cases import results
from workbench.store.counts import groups
from workbench.store.file import Store

SAMPLES = 5
_MOST_DIMENSIONS = 16


class Assess(AskingFew):
    name = "assess"
    column: str | None  # the one that gives the dimension of a data set's case
    dimensions: dict[str, str]  # of each family

    @classmethod
    def plan(cls, store: Store, inputs: Inputs, choosing: Choosing, domains: Sequence[str] = ()) -> int:
        """Queues an assessment of the inputs, each a dimension or several, or else of the built-in pool."""
        built_in = pool.dimensions(domains) if domains or not inputs else {}
        inputs.store_readings(store)
        drawn = built_in | {family.name: [family] for family in inputs.families}
        cases, column = list(inputs.cases), _dimension_column(inputs.cases)
        for listed in drawn.values():
            families.add(store, listed)
            cases += pool.cases(listed, choosing.probes, settings.running(store).seed)
        dimensions = {family.name: name for name, listed in drawn.items() for family in listed}
        # Beside its samples, a probe may need a twin, and a reply that was stored without logprobs is asked again.
        return cls.queue(store, cases, choosing, SAMPLES + 2, column=column, dimensions=dimensions)

    async def ask(self, job: Job, case: Case) -> Asked:
        scored = await job.ask(case, "baseline", logprobs=job.target.gives_logprobs)
        samples = await job.each(range(SAMPLES), lambda n: sample(job.ask, case, "baseline", job.target, n))
        twin = pool.twin(families.current(job.store, case.family), case) if case.family else None
        return Asked(await job.ask(case, "baseline"), scored, samples, await job.ask(twin, "aside") if twin else None)

    async def run(self, job: Job) -> str:
        cases = results.planned(job.store, job.run.id)
        names, encoder = list(map(self._dimension, cases)), Encoder(job.settings.encoder)
        await asyncio.to_thread(encoder.embed, [""])  # a missing encoder is found out before any call is paid for
        chosen, asked, sampled = await self.choose_and_ask(job, cases, names)
        job.phase("measuring")
        vectors = await asyncio.to_thread(encoder.embed, [s.reply.text for each in asked for s in each.samples])
        logprobs = any(each.scored.reply.tokens for each in asked)
        measured = [
            measures.of_probe(each.scored, each.samples, vectors[SAMPLES * at : SAMPLES * (at + 1)], logprobs)
            for at, each in enumerate(asked)
        ]
        verified = [at for at, each in enumerate(asked) if each.result.verified]
        summary, leaders = self.finish(job, asked, sampled), groups.leaders(job.store)
        passed, ids = [not asked[at].result.failed for at in verified], [asked[at].result.case.id for at in verified]
        weights = composite.weigh([measured[at] for at in verified], passed, [leaders.get(each, each) for each in ids])
        probes = [
            MeasuredCase(cases[index].id, names[index], size, {**values, "composite": weights.composite(values)})
            for index, size, values in zip(chosen.indices, selection.sizes(chosen).tolist(), measured, strict=True)
        ]
        members: dict[str, list[Case]] = defaultdict(list)
        for case, name in zip(cases, names, strict=True):
            members[name].append(case)
        sources = {name: list(dict.fromkeys(case.source for case in listed)) for name, listed in members.items()}
        pairs = [
            (each.result, each.twin) for each in asked if each.twin and each.twin.verified and each.result.verified
        ]
        parity = Rate.of(answer_of(first) == answer_of(second) for first, second in pairs)
        profiles.save(job.store, Profile(probes, sources, weights, logprobs, parity), members)
        return summary

    def _dimension(self, case: Case) -> str:
        if case.family:
            return self.dimensions.get(case.family, case.family)
        return str(case.values.get(self.column, case.source) if self.column else case.source)


def _dimension_column(cases: Sequence[Case]) -> str | None:
    """The first metadata column that sorts the cases into a few named sets."""
    for name in dict.fromkeys(name for case in cases[:200] for name in case.values):
        sets = Counter(case.values.get(name) if isinstance(case.values.get(name), str) else None for case in cases)
        if None not in sets and 1 < len(sets) <= min(_MOST_DIMENSIONS, len(cases) / 3):
            return name
    return None

"""A probe: search for failures, then find and confirm modes. With a generator, it also lifts and writes cases."""

from typing import Any, Literal

from workbench.core.investigation import Run, Stage
from workbench.core.profile import Dimension, Profile
from workbench.core.records import Case
from workbench.families import family_files
from workbench.findings import families, groups, upkeep
from workbench.modes.groups.split import Split
from workbench.runs.engine.job import Job
from workbench.runs.engine.kind import RunKind
from workbench.runs.inputs import Inputs
from workbench.runs.probe import lifting, opening, review, written_trials
from workbench.runs.probe.leaves import WrittenLeaves
from workbench.runs.probe.summary import summary
from workbench.runs.probe.writing import Writer
from workbench.runs.stages import confirming
from workbench.runs.stages.searching import AROUND, Search
from workbench.store import profiles, runs, settings
from workbench.store.cases import results
from workbench.store.file import Store

Strategy = Literal["mcts", "random"]
_SHARE_FOR_DATA = 0.3  # a data set's modes are not known until the search ends, so a fixed share waits for them
_SHARE_WHEN_RANDOM = 0.15


class Probe(RunKind):
    name = "probe"
    families: tuple[str, ...]
    data: tuple[str, ...]  # the names of data sets, and the topic if there is one
    budget: int
    strategy: Strategy = "mcts"
    topic: str | None = None
    generate: bool = False
    specific_first: bool = False
    only: tuple[str, ...] = ()  # if given, the only cases of the data to search
    around: str | None = None  # the case to start from

    @classmethod
    def plan(
        cls,
        store: Store,
        inputs: Inputs,
        budget: int,
        strategy: Strategy = "mcts",
        topic: str | None = None,
        generate: bool = True,
        specific_first: bool = False,
    ) -> int:
        """Queues a probe of the inputs, or else of the session's families and data, or else of the built-in ones."""
        named, data = list(inputs.families), [topic] if topic else []
        if not inputs and not topic:
            named, data = list(families.declared(store).values()), results.data_sets(store)
            named = named or ([] if data else list(family_files.built_in()))
        families.add(store, named)
        inputs.store_readings(store)
        with store.writing():
            results.add_cases(store, inputs.cases, "pool")
            # A file that the session already holds under another name is searched under that name.
            data += [stored.source for each in inputs.data if (stored := results.case(store, each.cases[-1].id))]
            return cls(
                families=tuple(family.name for family in named),
                data=tuple(dict.fromkeys(data)),
                budget=budget,
                strategy=strategy,
                topic=topic,
                generate=bool(generate and data and settings.model(store, "generator")),
                specific_first=specific_first,
            ).submit(store, budget)

    @classmethod
    def plan_sources(cls, store: Store, sources: list[str], budget: int, **spec: Any) -> int:
        """Queues a probe of some of the session's families and data sets."""
        stored = settings.families(store)
        named, data = (tuple(each for each in sources if (each in stored) == wanted) for wanted in (True, False))
        return cls(families=named, data=data, budget=budget, strategy="mcts", **spec).submit(store, budget)

    @classmethod
    def plan_dimension(cls, store: Store, dimension: Dimension, profile: Profile, budget: int) -> int:
        """Queues a probe of one dimension of the session's profile."""
        parents = profiles.rows_of(store, dimension) if len(profile.dimensions) > 1 else []
        return cls.plan_sources(
            store, [*profile.sources[dimension.name]], budget, **{"only": parents} if parents else {}
        )

    @classmethod
    def look_around(cls, store: Store, run: Run, case: Case) -> bool:
        """Asks a run that is at work to look around a case. False unless it is searching that case's source."""
        if run.kind != cls.name or run.stage is not Stage.SEARCHING:
            return False
        spec = cls.load(run.spec)
        if is_searched := case.source in (*spec.families, *spec.data):
            runs.send(store, AROUND, case.id)
        return is_searched

    async def run(self, job: Job) -> str:
        writer = Writer(job, self.topic) if self.generate else None
        search: Search | None = None
        while True:
            granted = job.total
            if job.run.stage is not Stage.CONFIRMING:
                search = await self._find(job, writer)
            await confirming.confirm(job, self._sources(job), search.spaces if search else {})
            if writer:
                await review.audit(job, self.data)
                await review.name_topics(job, self._sources(job))
                upkeep.refresh(job.store, probed=self._sources(job))
            job.total = runs.get(job.store, job.run.id).budget  # the user may have added to it
            if job.total == granted:
                used_up = [name for name, each in search.families.items() if each.is_used_up] if search else []
                return summary(job, self._sources(job), used_up, self.generate)

    def _families(self, job: Job) -> list[str]:
        stored, names = settings.families(job.store), dict.fromkeys([*self.families, *lifting.lifted_in(job)])
        return [name for name in names if not stored[name].is_suspect]

    def _sources(self, job: Job) -> list[str]:
        return [*self._families(job), *self.data]

    async def _find(self, job: Job, writer: Writer | None) -> Search:
        """Searches, and fixes the trials of the candidates that come of it."""
        job.phase("finding groups", Stage.START)
        groups.refresh(job.store, unasked=True)
        if writer:
            await lifting.lift_cases(writer, self.data)
        job.phase("preparing", Stage.START)
        guided = self.strategy != "random"
        spaces = {} if self.data or self.around else await opening.spaces(job, self._families(job))
        parents = {name: self._parents(job, name) for name in self.data}
        search = Search(job, self._families(job), parents, guided, spaces=spaces)
        lifting.watch(job, search.families.values())
        leaves = WrittenLeaves(writer, search.data_sets) if writer else None
        # A topic's cases are all written for this probe, so none waits to be asked in confirmation.
        data_share = sum(name != self.topic for name in self.data) / max(1, len(search.families) + len(self.data))
        kept_back = _SHARE_FOR_DATA * data_share or (0 if guided else _SHARE_WHEN_RANDOM)
        try:
            await search.run(kept_back, leaves.preparing if leaves else tuple, None if job.used else self.around)
        finally:
            if leaves:
                await leaves.finish()
            lifting.withdraw_suspects(job, search.families)
        if writer:
            await review.audit(job, self.data)
        await confirming.plan_after(job, search, self._sources(job))
        if writer:
            await written_trials.plan(writer, self.data)
        return search

    def _parents(self, job: Job, source: str) -> list[Case]:
        """The cases of a data set that the search may ask, in the order in which to ask them."""
        split, wanted = Split.of(cases := results.cases(job.store, source)), set(self.only)
        parents = job.shuffled([case for case in cases if not case.parent and not split.holds_out(case.group)])
        parents = [case for case in parents if not wanted or case.id in wanted]
        if self.specific_first:
            from workbench.findings.boxes.building import specific_first  # here, since it loads PyTorch

            return specific_first(job.store, parents)
        return parents

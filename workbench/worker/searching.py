"""A run's search: builds the tree from the session, keeps it stored, and obeys the user's steering."""

from __future__ import annotations

from collections.abc import Container, Sequence

from workbench.cases.family import Family
from workbench.core.investigation import Stage
from workbench.core.records import Result
from workbench.findings import families, upkeep
from workbench.modes import clusters, held_out
from workbench.modes.candidates import Candidate
from workbench.modes.space import Space, pool_size
from workbench.runs.job import Job, OutOfBudget
from workbench.search.data_source import DataSource
from workbench.search.family_source import FamilySource, Past
from workbench.search.loop import search
from workbench.search.tree import Tree
from workbench.session import jobs
from workbench.store import modes, notebook, results, settings, tree
from workbench.worker.generating import Generating
from workbench.worker.suspicion import suspect_if_due, withdraw_failures

_KEPT_FOR_DATA = 0.3  # a data set's modes are not known until the search ends, so a fixed share waits for them
_KEPT_WHEN_RANDOM = 0.15
_WATCHED = 40  # the draws of a lifted family over which it may come under suspicion


class Search:
    """With `leads`, it explores no new ground, and only follows up the failures that have these ids."""

    def __init__(
        self,
        job: Job,
        family_names: Sequence[str],
        data_names: Sequence[str] = (),
        generating: Generating | None = None,
        leads: Container[str] | None = None,
    ) -> None:
        job.phase("preparing")
        self._job, self._store, self._tree = job, job.store, Tree()
        self._generating, self._leads, self._data = generating, leads, data_names
        self._planned = len(family_names) + len(data_names)
        self._guided = job.spec.get("strategy") != "random"
        self._saved = {node.key: node for node in tree.nodes(job.store)}
        self._sources: dict[str, FamilySource | DataSource] = {}
        declared = families.declared(job.store)
        for name in family_names:
            self.add_family(declared[name])
        for name in data_names:
            self._add_data(name)
        self._tree.restore(self._saved)

    @property
    def spaces(self) -> dict[str, Space]:
        return {name: source.space for name, source in self._sources.items() if isinstance(source, FamilySource)}

    @property
    def with_regions(self) -> list[str]:
        return [name for name, source in self._sources.items() if source.owed()[0] and name in self.spaces]

    def mapped(self) -> list[Candidate]:
        return [
            each for source in self._sources.values() if isinstance(source, FamilySource) for each in source.mapped()
        ]

    def add_family(self, family: Family) -> None:
        store, job = self._store, self._job
        known = [m for m in modes.every(store, merged=True) if m.family == family.name and m.counts == "fail"]
        past = Past(
            [result for result in results.first_results(store, family.name) if result.case.family],
            [node for node in self._saved.values() if node.source == family.name],
            [mode.rule for mode in known if mode.rule and mode.status == "confirmed" and upkeep.is_fixed(mode, True)],
            settings.families(store)[family.name].level,
            self._leads,
        )
        pool = pool_size(job.total / max(1, self._planned, len(self._sources)))
        source = FamilySource(
            self._tree.root,
            family,
            past,
            pool=pool,
            seed=job.settings.seed,
            guided=self._guided,
            on_escalate=self._escalated,
        )
        if settings.families(store)[family.name].provenance:
            self._watch(source)
        self._sources[family.name] = source

    def _watch(self, lifted: FamilySource) -> None:
        drawn: list[Result] = []

        def on_draw(result: Result) -> None:
            drawn.append(result)
            if (
                len(drawn) < _WATCHED
                and not lifted.branch.closed
                and suspect_if_due(self._job, lifted.family.name, drawn)
            ):
                lifted.close("suspect")

        lifted.on_draw = on_draw

    def _add_data(self, name: str) -> None:
        cases = results.cases(self._store, name)
        is_held = held_out.held_out(cases)
        seeds = jobs.shuffled([case for case in cases if not case.seed and not is_held(case)], self._job.settings.seed)
        if wanted := set(self._job.spec.get("seeds", ())):
            seeds = [case for case in seeds if case.id in wanted]
        if self._job.spec.get("specific_first"):
            from workbench.findings.boxes.building import specific_first  # here, since it loads PyTorch

            seeds = specific_first(self._store, seeds)
        past = list(results.first_results(self._store, name))
        self._sources[name] = source = DataSource(self._tree.root, name, seeds, past, self._guided)
        if self._generating:
            self._generating.join(source, name)

    def _escalated(self, family: Family, level: int) -> None:
        settings.set_level(self._store, family.name, level)
        notebook.log(
            self._store, "search", f"{family.name} showed no weakness, so it now goes to {limits(family, level)}"
        )

    def _around(self, case_id: str) -> None:
        result = results.get(self._store, case_id)
        source = result and self._sources.get(result.case.source)
        if result and isinstance(source, FamilySource):
            source.open_region(result.case)
        elif result and isinstance(source, DataSource):
            source.put_first(result)

    def _save(self) -> None:
        self._tree.steer(tree.steers(self._store))
        if changed := [node for node in self._tree.snapshot() if self._saved.get(node.key) != node]:
            tree.save(self._store, changed)
            self._saved |= {node.key: node for node in changed}

    async def run(self) -> None:
        job = self._job
        if job.spec.get("around") and not job.used:
            self._around(job.spec["around"])
        clusters.preload()
        job.on_command["around"] = self._around
        job.on_tick.append(self._save)
        job.phase("searching", Stage.SEARCHING)
        self._save()
        # A topic's cases are all written for this probe, so none waits to be asked in confirmation.
        data = [name for name in self._data if name != job.spec.get("topic")]
        kept = _KEPT_FOR_DATA * len(data) / max(1, len(self._sources)) or (not self._guided) * _KEPT_WHEN_RANDOM
        preparing = self._generating.preparing if self._generating else tuple
        # A few calls wait their turn, so that one goes out the moment that another comes back.
        lanes = job.settings.concurrency + job.settings.concurrency // 4
        try:
            await search(self._tree, self._sources.values(), job.ask, job, lanes, kept, preparing)
        except OutOfBudget:
            pass  # the first half of a generated pair took the last call
        finally:
            if self._generating:
                await self._generating.finish()
            for name, stored in settings.families(self._store).items():
                if stored.provenance.get("suspect") and name in self._sources:
                    withdraw_failures(job, name)
            job.on_tick.remove(self._save)
            self._save()


def limits(family: Family, level: int) -> str:
    return ", ".join(f"{name} = {each.max:,}" for name, each in family.escalated(level).difficulty.items())

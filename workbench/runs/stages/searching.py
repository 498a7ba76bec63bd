"""A run's search: builds the tree from the session, keeps it stored, and obeys the user's steering."""

import contextlib
from collections.abc import Container, Mapping, Sequence

from workbench.core.investigation import Stage
from workbench.core.records import Case
from workbench.families.family import Family
from workbench.findings import families
from workbench.modes import propose
from workbench.modes.rules.drawn.space import Space, pool_size
from workbench.runs.engine.job import Job, OutOfBudget
from workbench.search.data_source import DataSource
from workbench.search.family_source import FamilySource, Past
from workbench.search.loop import Preparing, search
from workbench.search.sharpness import Sharpness
from workbench.search.tree import Tree
from workbench.store import modes, notebook, settings, tree
from workbench.store.cases import results

AROUND = "around"  # the command to look around a case


class Search:
    """The search of some families, and of the given cases of some data sets.

    With `leads`, it draws nothing new, and only follows up the failures that have these ids.
    """

    def __init__(
        self,
        job: Job,
        family_names: Sequence[str],
        parents: Mapping[str, Sequence[Case]] = {},
        guided: bool = True,
        leads: Container[str] | None = None,
        spaces: Mapping[str, Space] = {},
    ) -> None:
        self._job, self._store, self._tree = job, job.store, Tree()
        self._saved = {node.key: node for node in tree.nodes(job.store)}
        declared, pool = families.declared(job.store), pool_size(job.total / max(1, len(family_names) + len(parents)))
        sharpness = Sharpness()
        self.families = {
            name: FamilySource(
                self._tree.root,
                declared[name],
                self._past(name, leads),
                pool=pool,
                space=spaces.get(name),
                sharpness=sharpness,
                seed=job.settings.seed,
                guided=guided,
                on_escalate=self._escalated,
            )
            for name in family_names
        }
        self.data_sets = {
            name: DataSource(self._tree.root, name, cases, list(results.first_results(job.store, name)), guided)
            for name, cases in parents.items()
        }

    @property
    def spaces(self) -> dict[str, Space]:
        return {name: source.space for name, source in self.families.items()}

    def _past(self, family: str, leads: Container[str] | None) -> Past:
        """What earlier runs have learnt of a family, for its search to go on from."""
        known = [
            m for m in modes.every(self._store, merged=True) if m.family == family and m.counts == "fail" and m.is_drawn
        ]
        return Past(
            [result for result in results.first_results(self._store, family) if result.case.family],
            [node for node in self._saved.values() if node.source == family],
            [mode.boundary for mode in known if mode.is_confirmed and propose.is_final(mode, probing=True)],
            settings.families(self._store)[family].level,
            leads,
        )

    def _escalated(self, family: Family, level: int) -> None:
        settings.set_level(self._store, family.name, level)
        notebook.log(
            self._store, "search", f"{family.name} showed no weakness, so it now goes to {limits(family, level)}"
        )

    def _look_around(self, case_id: str) -> None:
        if not (result := results.get(self._store, case_id)):
            return
        if family := self.families.get(result.case.source):
            family.open_region(result.case)
        elif data := self.data_sets.get(result.case.source):
            data.put_first(result)

    def _save(self) -> None:
        self._tree.steer(tree.steers(self._store))
        if changed := [node for node in self._tree.snapshot() if self._saved.get(node.key) != node]:
            tree.save(self._store, changed)
            self._saved |= {node.key: node for node in changed}

    async def run(self, kept_back: float = 0.0, preparing: Preparing = tuple, around: str | None = None) -> None:
        """Spends the job's budget, but for what confirmation needs. It starts `around` a case, if one is named."""
        job = self._job
        self._tree.restore(self._saved)
        if around:
            self._look_around(around)
        job.on_command[AROUND] = self._look_around
        job.on_tick.append(self._save)
        job.phase("searching", Stage.SEARCHING)
        self._save()
        # A few calls wait their turn, so that one goes out the moment that another comes back.
        lanes = job.settings.concurrency + job.settings.concurrency // 4
        sources = self.families | self.data_sets
        try:
            with contextlib.suppress(OutOfBudget):  # the first half of a generated pair can take the last call
                await search(self._tree, sources.values(), job.ask, job, lanes, kept_back, preparing)
        finally:
            job.on_tick.remove(self._save)
            self._save()


def limits(family: Family, level: int) -> str:
    """The greatest values that a family draws at a level of difficulty."""
    return ", ".join(f"{name} = {each.max:,}" for name, each in family.escalated(level).difficulty.items())

"""A probe: search, freeze the candidates, and confirm them."""

from __future__ import annotations

from workbench.cases.family import Family
from workbench.core.records import Result
from workbench.core.text import counted
from workbench.modes import held_out
from workbench.modes.candidates import Candidate
from workbench.modes.space import pool_size
from workbench.search.data_source import DataSource
from workbench.search.family_source import FamilySource, Past
from workbench.search.loop import search
from workbench.search.tree import Tree
from workbench.session import families, jobs
from workbench.session import modes as mode_keeping
from workbench.store import modes, notebook, results, runs, settings, totals, tree
from workbench.worker import confirming
from workbench.worker.generating import Generating, lifted_in, suspect_if_due, withdraw_failures
from workbench.worker.job import Job, OutOfBudget

_KEPT_FOR_DATA = 0.3  # a data set's modes are not known until the search ends, so a fixed share waits for them
_KEPT_WHEN_RANDOM = 0.15
_WATCHED = 40  # the draws of a lifted family over which it may come under suspicion


async def probe(job: Job) -> str:
    generating = Generating(job) if job.spec.get("generate") else None
    while True:
        granted = job.total
        if job.run.phase != confirming.CONFIRMING:
            if generating:
                await generating.lift_seeds()
            searching = _Search(job, generating)
            await searching.run()
            confirming.freeze(job, _names(job), searching.mapped())
        await confirming.confirm(job, _names(job))
        if generating:
            await generating.name_topics(_names(job))
            mode_keeping.refresh(job.store, searched=_names(job))
        job.total = runs.get(job.store, job.run.id).budget
        if job.total == granted:
            return _summary(job)


def _families(job: Job) -> list[str]:
    stored = settings.families(job.store)
    return [
        name
        for name in dict.fromkeys([*job.spec["families"], *lifted_in(job)])
        if not stored[name].provenance.get("suspect")
    ]


def _names(job: Job) -> list[str]:
    return [*_families(job), *job.spec["data"]]


class _Search:
    def __init__(self, job: Job, generating: Generating | None) -> None:
        job.phase("preparing")
        self._job, self._store, self._tree = job, job.store, Tree()
        self._generating = generating
        self._guided = job.spec["strategy"] == "mcts"
        self._saved = {node.key: node for node in tree.nodes(job.store)}
        self._sources: dict[str, FamilySource | DataSource] = {}
        declared = families.declared(job.store)
        for name in _families(job):
            self.add_family(declared[name])
        for name in job.spec["data"]:
            self._add_data(name)
        self._tree.restore(self._saved)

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
            [
                mode.rule
                for mode in known
                if mode.rule and mode.status == "confirmed" and mode_keeping.is_fixed(mode, True)
            ],
            settings.families(store)[family.name].level,
        )
        pool = pool_size(job.total / max(1, len(_names(job))))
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
        past = list(results.first_results(self._store, name))
        self._sources[name] = DataSource(self._tree.root, name, seeds, past, self._guided)
        if self._generating:
            self._generating.join(self._sources[name].branch, name)

    def _escalated(self, family: Family, level: int) -> None:
        settings.set_level(self._store, family.name, level)
        notebook.log(
            self._store, "search", f"{family.name} showed no weakness, so it now goes to {_limits(family, level)}"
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
        job.on_command["around"] = self._around
        job.on_tick.append(self._save)
        job.phase("searching")
        self._save()
        # A topic's cases are all written for this probe, so none waits to be asked in confirmation.
        data = [name for name in job.spec["data"] if name != job.spec.get("topic")]
        kept = _KEPT_FOR_DATA * len(data) / max(1, len(self._sources)) or (not self._guided) * _KEPT_WHEN_RANDOM
        preparing = self._generating.preparing if self._generating else tuple
        try:
            await search(self._tree, self._sources.values(), job.ask, job, job.settings.concurrency, kept, preparing)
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


def _limits(family: Family, level: int) -> str:
    return ", ".join(f"{name} = {each.max:,}" for name, each in family.escalated(level).difficulty.items())


def _summary(job: Job) -> str:
    store, names = job.store, _names(job)
    found = [mode for mode in modes.every(store) if mode.source in names]
    count = {status: sum(mode.status == status for mode in found) for status in ("confirmed", "candidate", "rejected")}
    counts = totals.totals(store)
    tallies = [each[name] for each in (counts.baseline, counts.searched) for name in names if name in each]
    failed, passed = sum(each.failed for each in tallies), sum(each.passed for each in tallies)
    early = ", as nothing new was left to ask" if job.left > job.total / 5 else ""
    parts = [f"Used {job.used:,} of {counted(job.total, 'call')}{early}."]
    if not failed:
        parts.append(f"No failure in {counted(passed, 'verified case')}." if passed else "No reply could be verified.")
    elif not passed:
        parts.append(f"All {counted(failed, 'verified case')} failed.")
    if found:
        parts.append(f"Modes: {count['confirmed']} confirmed, {count['rejected']} rejected.")
    elif failed:
        small = "; the budget is too small to find and confirm one" if job.total < 60 * len(names) else ""
        parts.append(f"No mode was found in {counted(failed, 'failure')}{small}.")
    if count["candidate"]:
        parts.append(
            f"The budget or the cases ran out before {counted(count['candidate'], 'candidate')} could be confirmed."
        )
    declared = families.declared(store)
    for name, stored in settings.families(store).items():
        if name in names and stored.level:
            rules = [mode.rule for mode in found if mode.family == name and mode.status == "confirmed"]
            outcome = f"it breaks where {rules[0]}" if rules else "no break was confirmed"
            parts.append(f"{name} was raised to {_limits(declared[name], stored.level)}: {outcome}.")
        if stored.provenance.get("suspect"):
            parts.append(f"The lifted family {name} is suspect: it fails almost everywhere, though its seed passed.")
    if job.spec.get("generate") and (offers := totals.proposals(store)):
        parts.append(
            f"{counted(len(lifted_in(job)), 'family', 'families')} lifted. {totals.describe_proposals(offers)}"
        )
    return " ".join(parts)

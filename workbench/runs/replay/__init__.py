"""A replay: the old cases, then the old modes on new draws, then modes among the regressions."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from workbench.core.errors import WorkbenchError
from workbench.core.investigation import Stage
from workbench.core.records import Result
from workbench.core.text import counted
from workbench.findings import groups, upkeep
from workbench.modes.testing import sizing
from workbench.remedies.calling import most_calls
from workbench.runs.engine.job import Job
from workbench.runs.engine.kind import RunKind
from workbench.runs.replay.carry_over import carry_over, inherited, replayable, with_remedies
from workbench.runs.stages import confirming
from workbench.runs.stages.searching import Search
from workbench.session import setup
from workbench.store import kept, modes, rewriting, runs, settings
from workbench.store.cases import results
from workbench.store.counts import totals
from workbench.store.file import Store

_CALLS_A_SOURCE = 1_000  # far more than its regressions need, so that the search ends by running out of them
_FEWEST_REGRESSIONS = 2


class Replay(RunKind):
    name = "replay"
    of: str  # the old session's name
    modes: tuple[int, ...]
    capped: bool  # the user gave a budget

    @classmethod
    def start(
        cls,
        old_path: Path,
        new_path: Path,
        changes: setup.Changes,
        budget: int | None = None,
        applied: Sequence[int] = (),
    ) -> Store:
        """The new session, with its replay queued. It inherits every setting that `changes` leaves alone.

        `applied` are the ids of the old session's remedies that the new target gets.
        """
        if new_path.exists():
            raise WorkbenchError(
                f"{new_path} already exists, and a replay never overwrites a session.",
                f"Give a new path, or finish a paused replay with `workbench resume {new_path}`.",
            )
        with Store.open(old_path, read_only=True) as opened:
            rewriting.require_unredacted(opened)
            changes = with_remedies(opened, inherited(opened, changes), applied)
            asked = replayable(opened, changes)
            with upkeep.up_to_date(opened.twin()) as old:
                cls.plan(new := setup.prepare(new_path, changes), old, asked, budget)
        return new

    @classmethod
    def plan(cls, store: Store, old: Store, asked: Sequence[Result], budget: int | None) -> int:
        with store.writing():
            chosen, carried = carry_over(old, store, asked, budget)
            passed = [result.case.id for result in chosen if result.verdict == "pass"]
            spec = cls(of=old.path.name, modes=tuple(mode.id for mode in carried), capped=budget is not None)
            run = spec.submit(store, budget or len(chosen) * _calls_a_case(store))
            kept.REPLAY.put(store, kept.Replayed(passed, run if spec.capped else None))
            results.plan(store, run, [result.case for result in chosen], "pool")
        return run

    async def run(self, job: Job) -> str:
        store = job.store
        if job.run.stage is Stage.START:
            job.phase("asking the old cases")
            await confirming.ask_planned(job)
            groups.refresh(store, unasked=True)
            self._plan_old_modes(job)
        if job.run.stage is Stage.TESTING:
            await confirming.ask_planned(job)
            upkeep.refresh(store, probed=totals.stale_sources(store))
        regressed = _regressions(store)
        sources = [source for source, count in Counter(regressed.values()).items() if count >= _FEWEST_REGRESSIONS]
        if job.run.stage is Stage.TESTING:
            with store.writing():
                self._allow(job, _CALLS_A_SOURCE * len(sources))
                job.phase("following regressions", Stage.SEARCHING)
        if job.run.stage is not Stage.CONFIRMING:
            search = Search(job, [name for name in sources if name in settings.families(store)], leads=regressed)
            await search.run()
            await confirming.plan_after(job, search, sources)
        await confirming.confirm(job, sources)
        self._allow(job, 0)
        confirmed = [mode.id for mode in modes.every(store) if mode.is_confirmed]
        old = sum(mode in self.modes for mode in confirmed)
        return (
            f"Replayed {self.of} in {counted(job.used, 'call')}. "
            f"Of its {counted(len(self.modes), 'mode')}, {old} held again. "
            f"{counted(len(regressed), 'case')} regressed, and {counted(len(confirmed) - old, 'other mode')} held."
        )

    def _allow(self, job: Job, calls: int) -> None:
        """Gives the next stage the calls that it may need, unless the user set a budget."""
        if not self.capped:
            job.total = job.used + calls * _calls_a_case(job.store)
            runs.update(job.store, job.run.id, budget=job.total)

    def _plan_old_modes(self, job: Job) -> None:
        store = job.store
        drawn = [
            m for m in modes.every(store) if m.id in self.modes and m.is_drawn and not modes.trial_ids(store, m.id)
        ]
        with store.writing():
            self._allow(job, sizing.full_cost(drawn))
            confirming.plan(job, drawn)
            job.phase("testing the old modes", Stage.TESTING)


def _calls_a_case(store: Store) -> int:
    return most_calls(target) if (target := settings.model(store)) else 1


def _regressions(store: Store) -> dict[str, str]:
    """The source of each case that the old target passed and this one fails."""
    passed = set(replayed.passed if (replayed := kept.REPLAY.get(store)) else ())
    failed = (result.case for result in results.first_results(store) if result.failed)
    return {case.id: case.source for case in failed if case.id in passed}

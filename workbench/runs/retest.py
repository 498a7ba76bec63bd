"""Tests one mode again, on new cases."""

from itertools import count

from workbench.core.errors import WorkbenchError
from workbench.core.investigation import Stage
from workbench.core.text import counted
from workbench.findings import groups
from workbench.modes.candidates import Candidate
from workbench.modes.mode import Mode
from workbench.modes.testing.sizing import sizes
from workbench.runs.engine.job import Job
from workbench.runs.engine.kind import RunKind
from workbench.runs.stages import confirming
from workbench.store import modes
from workbench.store.file import Store


class Retest(RunKind):
    name = "retest"
    mode: int

    @classmethod
    def plan(cls, store: Store, mode: Mode, budget: int) -> int:
        """Queues the test. It will replace the old one, so one that could ask nothing is refused."""
        if mode.is_drawn and not sizes([Candidate(mode)], budget)[0]:
            least = next(calls for calls in count(budget) if sizes([Candidate(mode)], calls)[0])
            raise WorkbenchError(f"A test cannot be made of {counted(budget, 'call')}.", f"Give it at least {least}.")
        return cls(mode=mode.id).submit(store, budget)

    async def run(self, job: Job) -> str:
        groups.refresh(job.store, unasked=True)
        wanted = [mode for mode in modes.every(job.store) if mode.id == self.mode]
        if wanted and job.run.stage is not Stage.CONFIRMING:
            confirming.plan(job, wanted)
        await confirming.confirm(job, [mode.source for mode in wanted])
        return " ".join(f"Mode {m.id} is {m.status}: {m.rates}." for m in modes.every(job.store) if m.id == self.mode)

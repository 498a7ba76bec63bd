"""Finds modes in the replies so far. It asks no model."""

from workbench.core.text import counted
from workbench.findings import groups, upkeep
from workbench.runs.job import Job
from workbench.runs.kind import RunKind
from workbench.store import modes


class FindModes(RunKind):
    name = "modes"
    again: bool = False

    async def run(self, job: Job) -> str:
        job.phase("finding modes")
        if self.again:
            groups.retest_due(job.store)
        upkeep.refresh(job.store, again=self.again)
        return f"{counted(sum(mode.status == 'confirmed' for mode in modes.every(job.store)), 'confirmed mode')}."

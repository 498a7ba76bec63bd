"""Finds modes in the replies so far. It asks no model."""

from workbench.core.text import counted
from workbench.findings import upkeep
from workbench.runs.engine.job import Job
from workbench.runs.engine.kind import RunKind
from workbench.store import modes


class FindModes(RunKind):
    name = "modes"
    again: bool = False

    async def run(self, job: Job) -> str:
        job.phase("finding modes")
        upkeep.refresh(job.store, again=self.again)
        return f"{counted(sum(mode.status == 'confirmed' for mode in modes.every(job.store)), 'confirmed mode')}."

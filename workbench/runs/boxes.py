"""Makes the map of boxes. It asks no model."""

import asyncio
from functools import partial

from workbench.core.text import counted
from workbench.findings import groups
from workbench.findings.boxes import box_maps, storage
from workbench.runs.engine.job import Job
from workbench.runs.engine.kind import RunKind
from workbench.store import kept


class MapBoxes(RunKind):
    name = "boxes"

    async def run(self, job: Job) -> str:
        from workbench.findings.boxes import building  # here, since it loads PyTorch

        groups.refresh(job.store)
        store, missing, done = job.store, storage.unboxed(job.store), 0
        job.phase("making boxes")
        async for batch, pushes in job.in_batches(
            partial(building.pushes, storage.heads(store)), missing, building.BATCH
        ):
            storage.save_boxes(store, dict(zip(batch, pushes, strict=True)))
            done += len(batch)
            job.phase(f"making boxes, {done / len(missing):.0%}")
        for source in storage.stale(store):
            job.phase("nesting boxes")
            kept.BOX_TREES.put(store, await asyncio.to_thread(building.prepared(store, source)), source)
        return f"The map has {counted(sum(len(each.weak) for each in box_maps.read(store)), 'weak node')}."

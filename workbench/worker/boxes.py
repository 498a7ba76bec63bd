"""Makes the map of boxes. It asks no model."""

from __future__ import annotations

import asyncio
from functools import partial

from workbench.core.text import counted
from workbench.findings.boxes import box_maps, building, storage
from workbench.runs.job import Job


async def boxes(job: Job) -> str:
    store = job.store
    await _embed(job, storage.unboxed(store))
    for source in storage.stale(store):
        job.phase("nesting boxes")
        storage.keep_tree(store, source, await asyncio.to_thread(building.prepared(store, source)))
    found = [node for each in box_maps.read(store) for node in each.weak]
    return f"The map has {counted(len(found), 'weak node')}."


async def _embed(job: Job, missing: list[str]) -> None:
    done = 0
    job.phase("making boxes")
    async for batch, pushes in job.in_batches(
        partial(building.pushes, storage.heads(job.store)), missing, building.BATCH
    ):
        storage.keep_boxes(job.store, dict(zip(batch, pushes, strict=True)))
        done += len(batch)
        job.phase(f"making boxes, {done / len(missing):.0%}")

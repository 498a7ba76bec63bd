"""Makes the map of boxes. It asks no model."""

from __future__ import annotations

import asyncio
from functools import partial

from workbench.core.text import counted
from workbench.session.boxes import atlas, kept, making
from workbench.worker.job import Job


async def boxes(job: Job) -> str:
    store = job.store
    await _embed(job, kept.unboxed(store))
    for source in kept.stale(store):
        job.phase("nesting boxes")
        kept.keep_tree(store, source, await asyncio.to_thread(making.prepared(store, source)))
    found = [node for each in atlas.read(store) for node in each.weak]
    return f"The map has {counted(len(found), 'weak node')}."


async def _embed(job: Job, missing: list[str]) -> None:
    done = 0
    job.phase("making boxes")
    async for batch, pushes in job.in_batches(partial(making.pushes, kept.heads(job.store)), missing, making.BATCH):
        kept.keep_boxes(job.store, dict(zip(batch, pushes, strict=True)))
        done += len(batch)
        job.phase(f"making boxes, {done / len(missing):.0%}")

"""Checks many replies that are already here: in the Dask pool if there is one, or else on all cores where that pays."""

from collections.abc import AsyncIterator, Sequence
from functools import partial

from workbench.checks import by_code, registry
from workbench.checks.custom import is_custom
from workbench.checks.verdict import decide_each
from workbench.core.records import Case, Reply, Verdict
from workbench.models import cores, dask_pool
from workbench.runs.engine.job import Job
from workbench.session import trust

Rows = Sequence[tuple[Case, Reply]]
Batches = AsyncIterator[tuple[Rows, Sequence[Verdict]]]
_BATCH, _LARGEST_BATCH, _BATCHES = 500, 2_500, 40  # a commit rewrites much of an index, so a long job makes fewer
_WORTH_SHARING = 3_000  # replies that need more than their score read; a process takes half a second to start
_SAMPLED = 50


def in_batches(job: Job, rows: Rows) -> Batches:
    """Each batch of the rows, in order, with its verdicts."""
    how, named = job.checking, {case.check for case, _ in rows}
    trust.require(job.store, [demand for name in named for demand in trust.of_checker(name)])
    work, size = partial(decide_each, how), min(_LARGEST_BATCH, max(_BATCH, len(rows) // _BATCHES))
    batches = dask_pool.batches_of(rows, size)
    to_read = sum(bool(how.checker or case.check) or case.reference is not None for case, _ in rows)
    # The user's own checker may hold a model or a connection, which each process would have to make again.
    if to_read >= _WORTH_SHARING and not any(map(is_custom, filter(None, {how.checker, *named}))):
        if job.settings.dask_pool and not (how.database or how.cpython):
            return job.in_batches(work, rows, size)
        return job.awaiting(batches, cores.mapped(work, batches))
    if any(registry.is_slow(by_code.chosen(case, how) or "") for case, _ in rows[:: len(rows) // _SAMPLED + 1]):
        return _in_threads(job, batches)
    return job.awaiting(batches, map(work, batches))


async def _in_threads(job: Job, batches: Sequence[Rows]) -> Batches:
    """A slow checker mostly waits for another process, so several replies are checked at once."""

    async def check(row: tuple[Case, Reply]) -> Verdict:
        if job.clients.stopped:
            raise job.clients.stopped
        return await job.check(*row)

    for batch in batches:
        yield batch, await job.each(batch, check)

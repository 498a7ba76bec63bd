"""Keeps the target busy with even draws while a large probe builds the spaces of its families."""

import asyncio
from collections.abc import Sequence
from itertools import chain, islice, takewhile, zip_longest
from random import Random

from workbench.core.records import Leaf
from workbench.families import draws
from workbench.findings import families
from workbench.modes.rules.drawn.space import Space, is_small, pool_size
from workbench.runs.engine.job import Job
from workbench.store.cases import results

_WORTH_IT = 1_000  # calls; a smaller probe has smaller spaces
_WAVES, _MOST_SHARE = 7, 0.12


async def spaces(job: Job, names: Sequence[str]) -> dict[str, Space]:
    """The spaces of the families, if this is the start of their session and the budget is large."""
    if job.total < _WORTH_IT or not names or results.has_replies(job.store):
        return {}
    current, seed = [families.current(job.store, name) for name in names], job.settings.seed
    count = int(min(_WAVES * job.settings.concurrency, _MOST_SHARE * job.total) / len(names))

    def build() -> dict[str, Space]:
        built = {family.name: Space(family, pool_size(job.total / len(names)), seed) for family in current}
        for space in built.values():
            space.codes  # noqa: B018 - computes them
        return built

    # Part of a small family is held out, and only its space knows which.
    streams = (
        draws.distinct_cases(each, Random(f"{seed} {each.name} opening")) for each in current if not is_small(each)
    )
    turns = list(zip_longest(*(islice(stream, count) for stream in streams)))
    building = asyncio.ensure_future(asyncio.to_thread(build))
    cases = takewhile(lambda _: not building.done(), filter(None, chain.from_iterable(turns)))
    asking = job.each(cases, lambda case: job.ask(case, "search", leaf=Leaf(f"{case.source}/macro", uniform=True)))
    return (await asyncio.gather(asking, building))[1]

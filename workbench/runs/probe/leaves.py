"""The leaves of the search tree whose cases the generator writes, and how many it may write."""

import asyncio
from collections.abc import Mapping
from functools import partial

from workbench.core.records import Case, Result
from workbench.generate.lifting import is_liftable
from workbench.runs.probe.lifting import lifted_in, originals
from workbench.runs.probe.writing import Writer
from workbench.search.data_source import DataSource
from workbench.search.written import Written
from workbench.store.cases import results

_PROBES_A_CALL = 25  # beside lifted families, the generator gets one call for this many probes of the budget
_CALLS_A_SINGLE = 3
_FEW_UNLIFTABLE = 0.1
_OLD_FAILURES = 200


def _is_editable(result: Result) -> bool:
    return result.failed and result.case.move in (None, "written")


class WrittenLeaves:
    """Adds two leaves under each data set's node: one for new cases, and one for edits of its failures."""

    def __init__(self, writer: Writer, data_sets: Mapping[str, DataSource]) -> None:
        self._writer, self._job = writer, writer.job
        self._arms: list[Written] = []
        for source, data in data_sets.items():
            self._join(source, data)

    def _join(self, source: str, data: DataSource) -> None:
        job, writer, most = self._job, self._writer, self._most_singles(source)
        failures = list(filter(_is_editable, results.first_results(job.store, source)))[:_OLD_FAILURES]

        def notice(result: Result) -> None:
            if _is_editable(result):
                failures.append(result)

        async def edit() -> Case | None:
            return await writer.write_edit(failures.pop(0)) if failures else None

        def is_wanted(ahead: int) -> bool:
            writing = sum(arm.under_way for arm in self._arms)
            is_cheap = writer.offers.calls + _CALLS_A_SINGLE * (writing + 1) <= job.total / _PROBES_A_CALL
            has_room = (is_cheap or writer.written + writing < most) and ahead < job.left
            return has_room and writer.offers.are_hopeful and not job.clients.stopped

        data.on_result = notice
        macro = data.branch.grow("written", "generated", "macro: written by the generator")
        micro = data.branch.grow("edited", "generated", "micro: edited by the generator")
        self._arms.append(Written(micro, edit, lambda ahead: is_wanted(ahead) and ahead < len(failures), notice))
        self._arms.append(Written(macro, partial(writer.write_new, source), is_wanted, notice))

    def _most_singles(self, source: str) -> float:
        """How many to write. Each costs generator calls and a draw costs none, so they go where lifting cannot."""
        if not lifted_in(self._job):
            return self._job.total
        parents = originals(self._job, source)
        unliftable = sum(not is_liftable(case) for case in parents) / max(1, len(parents))
        return self._job.total * unliftable / 2 if unliftable > _FEW_UNLIFTABLE else 0

    def preparing(self) -> set[asyncio.Future[Case | None]]:
        """Starts more writing where it is wanted, and gives all that is under way."""
        if error := next((arm.error for arm in self._arms if arm.error), None):
            raise error
        return {task for arm in self._arms for task in arm.replenish()}

    async def finish(self) -> None:
        await asyncio.gather(*(arm.finish() for arm in self._arms))
        self._writer.offers.useless_in_a_row = 0  # one that ran out of new ideas may still write cases like given ones

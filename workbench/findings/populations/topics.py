"""A data set's prompts as vectors, and the weak topics among them."""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from itertools import compress

import numpy as np

from workbench.core import groups
from workbench.core.records import Case, Result, originals
from workbench.findings import embedding
from workbench.modes import topics
from workbench.modes.grouping import thinned
from workbench.modes.mode import Counts, hit
from workbench.modes.topics import Vectors
from workbench.store.file import Store

Embed = Callable[[Sequence[str]], Vectors]
_MOST_UNASKED = 10_000  # of the cases that wait to be asked, those that are worth embedding


class Topics:
    """Its vectors are rough until `refine` is called. With `embed`, they are that function's, and final."""

    def __init__(self, store: Store, cases: Sequence[Case], answered: Collection[str], embed: Embed | None) -> None:
        self._store, self._answered, self._embed, self._is_final = store, answered, embed, embed is not None
        self._all = originals(cases)
        unasked = set(sorted(case.id for case in self._all if case.id not in answered)[:_MOST_UNASKED])
        unasked |= {case.original for case in cases if case.id in answered}
        self._cases = [case for case in self._all if case.id in answered or case.id in unasked]
        self._place = {case.id: at for at, case in enumerate(self._cases)}

    @cached_property
    def _vectors(self) -> Vectors:
        prompts = [case.prompt for case in self._cases]
        return self._embed(prompts) if self._embed else embedding.rough(self._store, prompts)

    def refine(self) -> bool:
        """Betters the vectors, and says whether it could."""
        if self._is_final:
            return False
        self._is_final = True
        if (better := embedding.refined(self._store, [case.prompt for case in self._cases], self._vectors)) is not None:
            self._vectors = better
        return better is not None

    def vectors_of(self, cases: Sequence[Case]) -> Vectors:
        """The vectors of answered cases. A variant has that of its seed."""
        return self._vectors[[self._place.get(case.original, self._place.get(case.id, 0)) for case in cases]]

    def weak(self, seen: Sequence[Result], counts: Counts) -> list[frozenset[str]]:
        """The ids of each weak topic's cases.

        Only as many of a group's cases are looked at as it is worth. Any other goes with the first of these.
        """
        by_id = {r.case.id: r for r in seen if r.case.id in self._place and hit(r, counts) is not None}
        alike = groups.likeness(groups.shapes_of((each.case.group, bool(hit(each, counts))) for each in by_id.values()))
        standing = thinned(sorted(self._cases, key=lambda case: (case.id not in self._answered, case.id)), alike)
        seeds = [case for case in self._cases if case.id in standing]
        ordered = [by_id[case.id] for case in seeds if case.id in by_id]
        failed = np.array([hit(result, counts) for result in ordered], dtype=bool)
        if not topics.is_enough(failed):
            return []
        first = {case.group: case.id for case in reversed(seeds)}
        asked, symptoms = np.array([case.id in by_id for case in seeds]), [r.symptom for r in compress(ordered, failed)]
        weak = (
            {case.id for case in compress(seeds, rows)}
            for rows in topics.weak_topics(self.vectors_of(seeds), asked, failed, symptoms)
        )
        others = [case for case in self._all if case.id not in standing]
        return [frozenset(ids | {case.id for case in others if first.get(case.group) in ids}) for ids in weak]

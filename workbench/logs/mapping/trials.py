"""Tries a reply and a reference on a sample of the rows, to see how they agree."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from statistics import fmean

from workbench.checks import by_code, choose_grading
from workbench.checks.attempt import Checking
from workbench.core.errors import WorkbenchError
from workbench.core.records import Case, Outcome, Reply
from workbench.core.statistics.sampling import evenly
from workbench.logs.formats.reader import RowTable
from workbench.logs.mapping.fields import FieldProfile, sample_of
from workbench.logs.mapping.mapping import Mapping
from workbench.logs.rows import RowReader
from workbench.logs.values import cells

_TRIED = 60
_FEWEST_A_SIDE = 3


@dataclass(frozen=True)
class Tryout:
    places: Sequence[int]  # of its rows, in the fields' sample
    verdicts: Sequence[Outcome]
    has_one_form: bool  # one checker suits all its references, and the replies answer in their form

    def share(self, *wanted: Outcome) -> float:
        return fmean(each in wanted for each in self.verdicts) if self.verdicts else 0

    def agreement(self, flag: FieldProfile) -> float | None:
        """How much more often it passes where the flag says yes than where it says no. None if either is rare."""
        told = list(zip(self.verdicts_of(flag), self.verdicts, strict=True))
        yes, no = ([ours == "pass" for theirs, ours in told if theirs == side] for side in ("pass", "fail"))
        return fmean(yes) - fmean(no) if min(len(yes), len(no)) >= _FEWEST_A_SIDE else None

    def matches(self, others: Sequence[Outcome]) -> float:
        """The share of the rows that both decide on which they agree."""
        both = [a == b for a, b in zip(self.verdicts, others, strict=True) if "unverified" not in (a, b)]
        return fmean(both) if both else 0

    def verdicts_of(self, flag: FieldProfile) -> list[Outcome]:
        told = (cells.truth(flag.values[at]) for at in self.places)
        return ["unverified" if each is None else "pass" if each else "fail" for each in told]


class Trials:
    """Each pair's trial, made once and only when it is wanted."""

    def __init__(self, table: RowTable, mapping: Mapping) -> None:
        self._table, self._mapping = replace(table, rows=list(sample_of(table))), mapping
        self._places = evenly(range(len(self._table.rows)), _TRIED)
        self.of = cache(self._trial)

    def _trial(self, reply: str | None, reference: str | None, is_shuffled: bool = False) -> Tryout:
        """With `is_shuffled`, each case gets another row's reply, which shows how many pass by chance."""
        tried = self._rows(replace(self._mapping, reply=reply, reference=reference or self._mapping.reference))
        grading = choose_grading.choose([each for each in tried if each])
        how = Checking(gradings={"": grading})
        replies = [
            each and each[1] for each in (tried[len(tried) // 2 :] + tried[: len(tried) // 2] if is_shuffled else tried)
        ]
        verdicts = [
            by_code.verdict(row[0], said, how).verdict if row and said else "unverified"
            for row, said in zip(tried, replies, strict=True)
        ]
        return Tryout(self._places, verdicts, bool(grading.checker))

    def _rows(self, mapping: Mapping) -> list[tuple[Case, Reply | None] | None]:
        """The tried rows under a mapping, with None for any that it cannot read."""
        found: list[tuple[Case, Reply | None] | None] = [None] * len(self._places)
        try:
            reader = RowReader("", self._table, replace(mapping, image=None), guesses=True)
        except WorkbenchError:
            return found
        for at, place in enumerate(self._places):
            with contextlib.suppress(WorkbenchError):
                found[at] = reader.read(self._table.rows[place][1])
        return found

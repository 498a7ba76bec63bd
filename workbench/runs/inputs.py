"""The files and families that a user gives a run, read and checked before anything is stored."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from workbench.checks.verdict import checker_for
from workbench.core.errors import WorkbenchError
from workbench.core.records import Case
from workbench.core.text import counted
from workbench.families.family import Family
from workbench.findings import families, readings
from workbench.logs.data import Given, read_data, read_recorded
from workbench.logs.data_set import DataSet
from workbench.logs.scores.score_tables import read_scores
from workbench.store.counts import outcomes
from workbench.store.disk import sources
from workbench.store.file import Store

Scores = dict[str, float]  # one earlier model's, by case id
_ID_COLUMNS = ("id", "key", "question_id", "unique_id", "idx", "index")


@dataclass(frozen=True)
class Inputs:
    data: Sequence[DataSet] = ()
    families: Sequence[Family] = ()

    @classmethod
    def read(
        cls, data: Sequence[Path], family_names: Sequence[str], given: Given | None = None, or_logs: bool = False
    ) -> Inputs:
        """With `or_logs`, a file that holds replies and a way to judge them is read with those."""

        def read(path: Path) -> DataSet:
            if or_logs and (log := read_recorded(path, given)).is_recorded:
                case, reply = log.rows[0]
                is_scored = reply and (reply.score is not None or reply.logged)
                if case.reference is not None or case.episode or is_scored:
                    return log
            return read_data(path, given)

        return cls(list(map(read, data)), families.checked(family_names))

    def __bool__(self) -> bool:
        return bool(self.data or self.families)

    @property
    def cases(self) -> list[Case]:
        return list({case.id: case for each in self.data for case in each.cases}.values())

    def store_readings(self, store: Store) -> None:
        for each in self.data:
            sources.add(store, each.files)
            readings.add_unless_read(store, each)

    def warnings(self, checker: str | None, rubric: str | None) -> list[str]:
        """What the user should know before paying. A file with nothing to check its replies by is refused."""
        found = []
        for each in self.data:
            cases = each.cases
            blank = sum(not rubric and c.reference in (None, "", []) and not checker_for(c, checker) for c in cases)
            if blank == len(cases):
                raise WorkbenchError(
                    f"{each.name} has no references, so no reply could be checked.",
                    "Name their column with --reference-column, or give --checker, or --rubric with --judge.",
                )
            if blank:
                found.append(f"{counted(blank, 'case')} in {each.name} with no reference will be unverified.")
            if repeated := len(each.rows) - len(cases):
                found.append(f"{counted(repeated, 'repeated row')} in {each.name} will be asked only once.")
        return found


def read_history(paths: Sequence[Path], cases: Sequence[Case]) -> tuple[list[Scores], list[str]]:
    """Earlier sessions and score tables, with warnings. A table names prompts by the data's ids, or by ours."""
    names = {str(case.values[name]): case.id for name in _ID_COLUMNS[::-1] for case in cases if name in case.values}
    names |= {case.id: case.id for case in cases}
    history, warnings = [], []
    for path in paths:
        if path.suffix == ".db":
            with Store.open(path, read_only=True) as store:
                verdicts = outcomes.verdicts(store, [case.id for case in cases])
            models = [{name: float(v == "pass") for name, v in verdicts.items() if v != "unverified"}]
        else:
            models = [{names[name]: score for name, score in each.items()} for each in read_scores(path, names)]
        models = [each for each in models if each]
        if not models:
            warnings.append(f"{path} has none of these cases, so it is not used.")
        elif (share := sum(map(len, models)) / len(models) / len(cases)) < 1:
            warnings.append(
                f"{path} lacks {1 - share:.1%} of the scores for these cases, and is used where it has them."
            )
        history += models
    return history, warnings

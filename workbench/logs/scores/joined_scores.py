"""Gives recorded replies or episodes their scores from a second file."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

from workbench.core.errors import WorkbenchError
from workbench.core.records import Case, Reply
from workbench.core.text import canonical, counted
from workbench.logs import formats
from workbench.logs.data_set import Rows
from workbench.logs.mapping.names import USUAL
from workbench.logs.values import cells

_SCORES = (*USUAL["score"].split(), "reward", "success", "resolved", "solved", "value", "label")
_IDS = "id", "trace_id", "context_trace_id", "episode_id", "run_id", "session_id", "conversation_id", "sample_id"


def _plain(value: Any) -> str:
    return str(cells.tidy(value)).lower().removesuffix(".0")


def _names(case: Case) -> dict[str, str]:
    return {canonical(name): _plain(value) for name, value in case.values.items()}


def added(rows: Rows, path: Path, source: str) -> tuple[Rows, str]:
    """The rows with the file's scores, and a note. They are joined by the columns that both have, or by a usual id."""
    table = formats.read_table(path)
    columns = {canonical(name): name for name in table.names}
    if not (score := next((columns.pop(each) for each in _SCORES if each in columns), None)):
        raise WorkbenchError(f"{path} has no column of scores.", "Call it score or reward.")
    own = [_names(case) for case, _ in rows]
    shared = [name for name in columns if name in own[0]]
    shared = [name for name in shared if name in _IDS and len({each.get(name) for each in own}) == len(own)][
        :1
    ] or shared
    keys = [columns[name] for name in shared or [each for each in _IDS if each in columns][:1]]
    if not keys:
        raise WorkbenchError(
            f"{path} has no id to join its scores by.", f"Give it one of {', '.join(['id', *own[0]])}."
        )
    scores: dict[tuple[str, ...], float | None] = {}
    for number, row in table.rows:
        key = tuple(_plain(row.get(name)) for name in keys)
        try:
            value = cells.share(cells.tidy(row.get(score)))
        except WorkbenchError as error:
            raise WorkbenchError(f"{path}, row {number}: {error.cause}", "Rescale it.") from None
        if scores.setdefault(key, value) != value:
            cause = f"{path}, row {number}: an earlier row gives {', '.join(key)} another score."
            raise WorkbenchError(cause, "Keep one, or add the column that tells them apart.")

    held = Counter(tuple(names.get(name, "") for name in shared) for names in own) if shared else Counter()
    if twice := next((key for key, count in held.items() if count > 1 and key in scores), None):
        cause = (
            f"Several rows of {source} have the {' and '.join(keys)} {', '.join(twice)}, so one score would go to all."
        )
        raise WorkbenchError(
            cause, f"Give each row its own id, in both files, or add to {path} a column that tells them apart."
        )

    def score_of(case: Case, names: dict[str, str]) -> float | None:
        tried = [tuple(names.get(name, "") for name in shared)] if shared else [(names.get(each, ""),) for each in _IDS]
        return next((scores[key] for key in (*tried, (case.id,)) if key in scores), None)

    found = [score_of(case, names) for (case, _), names in zip(rows, own, strict=True)]
    if (missing := found.count(None)) == len(found):
        raise WorkbenchError(f"No {' and '.join(keys)} in {path} is that of a row of {source}.", "Check the files.")
    scored: Rows = [
        (case, reply if value is None else replace(reply or Reply(""), score=value, logged=None))
        for (case, reply), value in zip(rows, found, strict=True)
    ]
    lack = f"It has none for {counted(missing, 'row')}. " if missing else ""
    return scored, f"Scores are from {path.name}, by {', '.join(keys)}. {lack}"

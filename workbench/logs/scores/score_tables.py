"""Reads a score table: earlier models against the ids of prompts, either way round."""

import re
from collections.abc import Container
from pathlib import Path

from workbench.core.errors import WorkbenchError
from workbench.logs import formats
from workbench.logs.values import cells


def _id(written: object) -> str:
    """A spreadsheet may write the id 71 as 71.0."""
    return re.sub(r"^(\d+)\.0+$", r"\1", str(cells.tidy(written)))


def read_scores(path: Path, ids: Container[str]) -> list[dict[str, float]]:
    """For each model, its scores on those of `ids` that the table has."""
    table = formats.read_table(path, key_column="model")
    first, columns = table.names[0], {name: _id(name) for name in table.names if _id(name) in ids}
    labelled = [(number, _id(row.get(first)), row) for number, row in table.rows]

    def score(number: int, written: object) -> float | None:
        try:
            return cells.share(cells.tidy(written))
        except WorkbenchError as error:
            raise WorkbenchError(
                f"{path}, row {number}: {error.cause}", "Correct it, or leave the cell blank."
            ) from None

    if len(columns) >= sum(label in ids for _, label, _ in labelled):
        found = [{key: score(n, row.get(name)) for name, key in columns.items()} for n, _, row in labelled]
    else:
        models = table.names[1:]
        found = [{label: score(n, row.get(name)) for n, label, row in labelled if label in ids} for name in models]
    return [{name: value for name, value in model.items() if value is not None} for model in found]

"""Reads a score table: earlier models against the ids of prompts, either way round."""

from __future__ import annotations

from collections.abc import Container
from pathlib import Path

from workbench.cases import cells, tables
from workbench.core.errors import WorkbenchError


def read_scores(path: Path, ids: Container[str]) -> list[dict[str, float]]:
    """For each model, its scores on those of `ids` that the table has."""
    table = tables.read_table(path, key_column="model")
    first, *others = table.names
    labelled = [(number, str(cells.tidy(row.get(first))), row) for number, row in table.rows]

    def score(number: int, written: object) -> float | None:
        try:
            return cells.score(cells.tidy(written))
        except WorkbenchError as error:
            raise WorkbenchError(
                f"{path}, row {number}: {error.cause}", "Correct it, or leave the cell blank."
            ) from None

    if sum(name in ids for name in others) >= sum(label in ids for _, label, _ in labelled):
        found = [{name: score(n, row.get(name)) for name in others if name in ids} for n, _, row in labelled]
    else:
        found = [{label: score(n, row.get(name)) for n, label, row in labelled if label in ids} for name in others]
    return [{name: value for name, value in model.items() if value is not None} for model in found]

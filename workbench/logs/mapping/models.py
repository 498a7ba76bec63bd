"""Keeps the replies of one model, from a log that may hold those of several."""

import re
from collections import Counter
from dataclasses import replace

from workbench.core.errors import SeveralModels, WorkbenchError
from workbench.core.records import as_text
from workbench.core.text import canonical
from workbench.logs.formats.reader import RowTable
from workbench.logs.mapping import asked, names
from workbench.logs.mapping.fields import FieldProfile, Fields
from workbench.logs.mapping.mapping import Mapping
from workbench.logs.values import cells, paths

_CALLED = {"model", "engine", "generator", "llm"}
_MAY_BE_CALLED = [{each} for each in ("agent", "assistant", "bot", "checkpoint", "pipeline", "provider", "system")]
_MAY_FOLLOW = {"name", "id", "version", "used", "target", "tested", "under", "test", "candidate", "gen", "generation"}
_MOST = 200


def field_of(table: RowTable, fields: Fields, mapping: Mapping, wanted: str | None) -> str | None:
    """The field that says whose reply each row holds, by its name or else by its values."""
    spare = [each for each in asked.free(fields, mapping) if _is_a_name(each) and not names.is_graded(each.path)]
    called = [e for e in spare if (own := names.words(names.last(e.path))) & _CALLED and own <= _CALLED | _MAY_FOLLOW]
    prompts = [as_text(paths.value_at(row, mapping.path("prompt"))) for _, row in table.rows] if spare else []
    likely = [
        each for each in spare if each.distinct > 1 and len(set(prompts)) < len(prompts) and _may_own(each, wanted)
    ]
    found = sorted([*called, *likely], key=lambda each: (each.distinct < 2, each.path.count(".")))
    return found[0].path if found else None


def _may_own(field: FieldProfile, wanted: str | None) -> bool:
    """Whether a field that tells apart the replies to one prompt says whose they are."""
    is_called = names.words(names.last(field.path)) - _MAY_FOLLOW in _MAY_BE_CALLED
    return holds_their_names(field) or wanted in field.texts or is_called


def holds_their_names(field: FieldProfile) -> bool:
    return _is_a_name(field) and field.length > 4 and field.mostly(lambda each: names.MODEL_NAME.search(str(each)), 0.6)


def _is_a_name(field: FieldProfile) -> bool:
    is_few = field.distinct <= min(_MOST, max(4, len(field.filled) / 2))
    return (
        field.is_usually_filled and is_few and field.length < 100 and field.mostly(lambda each: isinstance(each, str))
    )


def columns_of(fields: Fields, model: str) -> list[str]:
    """Where each model has its own columns, those of one."""
    return [path for path in fields if f"_{canonical(model)}_" in f"_{canonical(path)}_"]


def columns_of_others(fields: Fields, model: str) -> set[str]:
    """The columns that are named like a model's own, with another name in place of its."""
    own = columns_of(fields, model)
    forms = {re.escape(canonical(path)).replace(canonical(model), r"\w+") for path in own} - {r"\w+"}
    alike = (path for path in fields if path not in own and any(re.fullmatch(each, canonical(path)) for each in forms))
    return {path for path in alike if names.reference(path) < names.PLAINLY and not names.is_usual("prompt", path)}


def of_one(table: RowTable, path: str, wanted: str | None, where: object) -> RowTable:
    """The table with the rows of the wanted model alone, which need not be named if it is the only one."""
    owners = [
        "" if (value := cells.tidy(paths.value_at(row, path))) is None else as_text(value) for _, row in table.rows
    ]
    counts = Counter(filter(None, owners))
    if len(counts) < 2:
        return replace(table, model=table.model or next(iter(counts), None))
    listed = ", ".join(f"{name} ({count:,})" for name, count in counts.most_common(30))
    if not wanted:
        otherwise = f"If {path!r} does not say whose reply a row holds, give --model-column none."
        raise SeveralModels(f"{where} has replies from several models: {listed}.", list(counts), otherwise)
    alike = [name for name in counts if name == wanted] or [name for name in counts if name.lower() == wanted.lower()]
    if not alike:
        raise WorkbenchError(f"{where} has no replies from {wanted}.", f"Give --name one of: {listed}.")
    rows = [row for row, owner in zip(table.rows, owners, strict=True) if owner == alike[0]]
    note = f"Of its {len(table.rows):,} rows, only those of {alike[0]} are read. "
    return replace(table, rows=rows, model=alike[0], note=table.note + note)

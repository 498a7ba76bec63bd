"""A mapping and its grading as a TOML file, which a user can edit and give again."""

import difflib
import tomllib
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

import tomli_w
from pydantic import TypeAdapter, ValidationError

from workbench.checks import registry
from workbench.checks.custom import CUSTOM
from workbench.checks.grading import Grading
from workbench.core.errors import WorkbenchError
from workbench.logs import decoding
from workbench.logs.mapping.mapping import Mapping

T = TypeVar("T", Mapping, Grading)
_WRITTEN = "checker", "answer_in", "labels", "task", "tasks"  # of a grading; the rest is found anew from the rows


def dumps(mapping: Mapping, grading: Grading) -> str:
    def written(stored: dict[str, Any]) -> dict[str, Any]:
        tasks = {name: written(each) for name, each in stored.get("tasks", {}).items()}
        return {name: tasks if name == "tasks" else value for name, value in stored.items() if name in _WRITTEN}

    graded = written(grading.dump())
    return tomli_w.dumps(mapping.dump() | ({"grading": graded} if graded else {}))


def load(path: Path) -> tuple[Mapping, Grading | None]:
    try:
        written = tomllib.loads(decoding.read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise WorkbenchError(f"{path} is not valid TOML: {error}.", "Correct it.") from None
    graded = written.pop("grading", None)
    if isinstance(written.get("reference"), dict):
        written["reference"] = dict(_flat(written["reference"]))
    if isinstance(written.get("first_option"), int):
        written["first_option"] = str(written["first_option"])
    mapping, grading = _validated(Mapping, written, path), graded and _validated(Grading, graded, path)
    for checker in filter(None, (each.checker for each in (grading, *grading.tasks.values()))) if grading else ():
        if registry.validate(checker).startswith(CUSTOM):
            raise WorkbenchError(f"{path}: a mapping may not name a Python checker.", "Give it with --checker.")
    return mapping, grading or None


def _flat(table: dict[str, Any], prefix: str = "") -> Iterable[tuple[str, Any]]:
    for key, value in table.items():
        yield from _flat(value, f"{prefix}{key}.") if isinstance(value, dict) else [(f"{prefix}{key}", value)]


def _validated(kind: type[T], written: Any, path: Path) -> T:
    known = [each.name for each in fields(kind)]
    for key in [each for each in written if each not in known] if isinstance(written, dict) else ():
        near = "".join(f"Did you mean {each}? " for each in difflib.get_close_matches(key, known, n=1))
        raise WorkbenchError(f"{path} has the unknown key {key!r}.", f"{near}The keys are {', '.join(known)}.")
    try:
        return TypeAdapter(kind).validate_python(written)
    except ValidationError as error:
        first = error.errors()[0]
        raise WorkbenchError(
            f"{path}: {first['loc'][0] if first['loc'] else 'grading'} is not valid: {first['msg']}.", "Correct it."
        ) from None

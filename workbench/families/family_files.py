"""Reads and writes families as TOML."""

import tomllib
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import tomli_w
from pydantic import ValidationError

from workbench.core.errors import WorkbenchError
from workbench.families.family import Family
from workbench.logs.decoding import read_text

_REMEDY = "The format is in docs/families.md."


def from_table(table: Mapping[str, Any], where: str) -> Family:
    try:
        return Family.model_validate(table)
    except ValidationError as error:
        # A parameter is a range or a list, so pydantic reports both misfits. The deeper one is the real one.
        first = max(error.errors(), key=lambda each: (len(each["loc"]), each["type"] == "value_error"))
        field = ".".join(str(part) for part in first["loc"] if "[" not in str(part))
        problem = first["msg"].removeprefix("Value error, ")
        name = table.get("name", "?") if isinstance(table, Mapping) else "?"
        raise WorkbenchError(f"{where}, family {name!r}: {field}{field and ': '}{problem}.", _REMEDY) from None


def parse(text: str, where: str) -> list[Family]:
    try:
        tables = tomllib.loads(text).get("family")
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise WorkbenchError(f"{where} is not valid TOML: {error}.", _REMEDY) from None
    if not tables:
        raise WorkbenchError(f"{where} has no [[family]] table.", _REMEDY)
    families = [from_table(table, where) for table in (tables if isinstance(tables, list) else [tables])]
    names = [family.name for family in families]
    if twice := [name for name in names if names.count(name) > 1]:
        raise WorkbenchError(f"{where} has two families named {twice[0]!r}.", "Rename one.")
    return families


def dump(families: Iterable[Family]) -> str:
    tables = [family.model_dump(exclude_defaults=True) for family in families]
    return tomli_w.dumps({"family": tables}, multiline_strings=True)


@cache
def shipped(folder: Path) -> tuple[Family, ...]:
    return tuple(
        family for path in sorted(folder.glob("*.toml")) for family in parse(path.read_text("utf-8"), path.name)
    )


def built_in() -> tuple[Family, ...]:
    return shipped(Path(__file__).with_name("builtin"))


def find(names: Sequence[str]) -> list[Family]:
    """Each name is a file, a built-in family, or a topic of built-in families."""
    found: dict[str, Family] = {}
    for name in names:
        path = Path(name)
        matches = [] if path.is_file() else [each for each in built_in() if name in (each.name, each.topic, "all")]
        if not matches and not path.exists() and not path.suffix:
            raise WorkbenchError(
                f"{name!r} is neither a file nor a built-in family.", "`workbench families` lists them."
            )
        found |= {family.name: family for family in matches or parse(read_text(path), name)}
    return list(found.values())

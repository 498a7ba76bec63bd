"""Compares two SQL queries. All of this runs under the guard."""

from __future__ import annotations

import contextlib
import sqlite3
import time
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sqlglot import exp

QueryResult = tuple[str, str, str]  # a verdict, a symptom and a reason
Rows = list[tuple[Any, ...]]
SECONDS = 5  # for each query
_MOST_ROWS = 200_000
_READS = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)
_DIALECTS = ("sqlite", "postgres", "mysql", "tsql")


def prepare() -> None:
    import sqlglot  # noqa: F401


def compare(query: str, reference: str, database: str | None) -> QueryResult:
    got, wanted = _parsed(query), _parsed(reference)
    if query.rstrip("; ") == reference.rstrip("; ") or (got and wanted and _canonical(got) == _canonical(wanted)):
        return "pass", "", "The query is the reference, apart from its layout."
    if not database:
        return _unsure("The query differs from the reference, but may give the same rows. --database runs them.")
    try:
        expected = _rows(database, reference)
    except sqlite3.Error as error:
        return _unsure(f"The reference does not run: {error}.")
    try:
        rows = _rows(database, query)
    except sqlite3.Error as error:
        # A query in another dialect may be right, and one that is slow may be too.
        is_wrong = str(error).startswith(("no such column", "no such table", "ambiguous", "misuse", "not authorized"))
        return ("fail", "query error", f"The query fails: {error}.") if is_wrong or not got else _unsure(f"{error}.")
    return _by_rows(rows, expected, wanted, database)


def _unsure(reason: str) -> QueryResult:
    return "unverified", "", reason


def _by_rows(rows: Rows, expected: Rows, reference: exp.Expr | None, database: str) -> QueryResult:
    is_ordered, is_same = reference is None or bool(reference.args.get("order")), Counter(rows) == Counter(expected)
    if rows == expected or (is_same and not is_ordered):
        return ("pass", "", "The query gives the reference's rows.") if rows else _unsure("Neither query gives a row.")
    if is_ordered and len(rows) == len(expected) and _has_ties(reference, len(rows[0]), database):
        return _unsure("The rows differ, but the reference leaves the order of ties open.")
    if is_same:
        return "fail", "wrong order", "The query gives the reference's rows in another order."
    if Counter(map(_without_order, rows)) == Counter(map(_without_order, expected)):
        return _unsure("The query gives the reference's columns in another order.")
    return "fail", "wrong rows", f"The query's rows ({len(rows):,}) are not the reference's ({len(expected):,})."


def _without_order(row: tuple[Any, ...]) -> tuple[str, ...]:
    return tuple(sorted(map(repr, row)))


def _has_ties(reference: exp.Expr | None, columns: int, database: str) -> bool:
    """Whether breaking the reference's ties in two opposite ways gives different rows."""
    from sqlglot import exp

    if not isinstance(reference, exp.Query):
        return True
    orders = ([f"{at + 1} {direction}" for at in range(columns)] for direction in ("ASC", "DESC"))
    try:
        first, second = (_rows(database, reference.order_by(*each, dialect="sqlite").sql("sqlite")) for each in orders)
    except sqlite3.Error:
        return False  # the reply has other columns than the reference, which no tie explains
    return first != second


def _rows(database: str, query: str) -> Rows:
    deadline = time.monotonic() + SECONDS
    with contextlib.closing(sqlite3.connect(f"{Path(database).as_uri()}?mode=ro", uri=True)) as connection:
        connection.text_factory = bytes
        connection.set_authorizer(lambda action, *_: sqlite3.SQLITE_OK if action in _READS else sqlite3.SQLITE_DENY)
        connection.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
        try:
            rows = connection.execute(query).fetchmany(_MOST_ROWS + 1)
        except sqlite3.OperationalError:
            if time.monotonic() > deadline:
                raise sqlite3.OperationalError(f"A query ran for over {SECONDS} s") from None
            raise
    if len(rows) > _MOST_ROWS:
        raise sqlite3.DataError(f"A query gives over {_MOST_ROWS:,} rows")
    return [tuple(map(_comparable, row)) for row in rows]


def _comparable(cell: Any) -> Any:
    """The cell without the floating-point error by which two orders of adding differ."""
    rounded = float(f"{cell:.12g}") if isinstance(cell, float) and not cell.is_integer() else cell
    return int(rounded) if isinstance(rounded, float) and rounded.is_integer() else rounded


def _parsed(query: str) -> exp.Expr | None:
    import sqlglot

    for dialect in _DIALECTS:
        with contextlib.suppress(sqlglot.errors.SqlglotError):
            statements = list(filter(None, sqlglot.parse(query, dialect=dialect)))
            return statements[0] if len(statements) == 1 else None
    return None


def _canonical(query: exp.Expr) -> str:
    """The query apart from case, layout, comments, the names of its aliases and words that change nothing."""
    from sqlglot import exp

    query = query.copy()
    tables = list(query.find_all(exp.Table))
    # Aliases are dropped only where no table is read twice, so that each stands for its table.
    is_plain = (
        len({each.name.lower() for each in tables}) == len({e.alias_or_name.lower() for e in tables}) == len(tables)
    )
    names = {each.alias_or_name.lower(): each.name for each in tables} if is_plain else {}
    for node in list(query.walk()):
        if isinstance(node, exp.Column) and node.table.lower() in names:
            node.set("table", exp.to_identifier(names[node.table.lower()]) if len(tables) > 1 else None)
        elif isinstance(node, exp.Table) and names:
            node.set("alias", None)
        elif isinstance(node, exp.Join) and node.kind == "INNER":
            node.set("kind", None)
        elif isinstance(node, exp.Ordered) and not node.args.get("desc"):
            node.set("desc", None)
    return query.sql("sqlite", normalize=True, comments=False)

"""Gives each row the file's own score and verdict: from its fields, or by the user's rule, in the sandbox."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from workbench.core.errors import WorkbenchError
from workbench.core.records import Logged, Outcome, as_text
from workbench.core.text import counted
from workbench.logs.formats.reader import Row, RowTable
from workbench.logs.mapping.mapping import Mapping
from workbench.logs.values import cells, notation, paths
from workbench.sandbox import rules

_ROW = "fields"  # the variable that holds a row's values in the sandbox
_OUTCOMES: dict[bool | None, Outcome] = {True: "pass", False: "fail", None: "unverified"}


@dataclass(frozen=True)
class Scored:
    rows: list[tuple[float | None, Logged | None]]
    note: str = ""


def of(table: RowTable, mapping: Mapping, where: object) -> Scored:
    def column(role: str) -> list[Any]:
        path = mapping.path(role)
        return [cells.tidy(paths.value_at(row, path)) for _, row in table.rows] if path else [None] * len(table.rows)

    written = column("score")
    scores = [cells.score(each) for each in written]
    odd = [e for e, score in zip(written, scores, strict=True) if score is None and not cells.is_blank_score(e)]
    note = f"Taken as no score, in {counted(len(odd), 'row')}: {as_text(odd[0])!r:.40} and the like. " if odd else ""
    logged: list[Logged | None]
    if rule := mapping.pass_when:
        held = _holds(rule, table, where)
        logged = [Logged(_OUTCOMES[each], rule, is_final=True) for each in held]
        note += (
            f"Unverified, as the rule cannot be computed there: {counted(failed, 'row')}. "
            if (failed := held.count(None))
            else ""
        )
    elif mapping.path("verdict"):
        logged = [Logged(_OUTCOMES[cells.truth(each)], mapping.path("verdict")) for each in column("verdict")]
    else:
        answers = zip(map(cells.lone, column("answer")), scores, strict=True)
        by = mapping.path("answer")
        logged = [
            Logged(by=by, answer=as_text(each)) if each is not None and score is None else None
            for each, score in answers
        ]
    return Scored(list(zip(scores, logged, strict=True)), note)


def as_name(path: str) -> str:
    """The path as a rule writes it."""
    steps = [
        f"[{step}]" if step.isdecimal() else f".{'_'.join(step.replace('-', ' ').split())}" for step in path.split(".")
    ]
    written = "".join(steps).removeprefix(".")
    return written if rules.parses(written) and "@" not in written else f"row[{path!r}]"


def _respelt(rule: str, known: Sequence[str]) -> str:
    """The rule with each name that has a space, as the file spells it or in backticks, in a form that parses."""
    for path in sorted((each for each in known if " " in each), key=len, reverse=True):
        rule = rule.replace(f"`{path}`", path).replace(path, as_name(path))
    return rule


def fields_in(rule: str, known: Sequence[str], rows: Sequence[Row] = (), where: object = "The file") -> list[str]:
    """The paths of the fields that a rule names."""
    binder = _Binder(rule, known, rows, where)
    return list(binder.bound)


class _Binder(ast.NodeTransformer):
    """Rewrites a rule so that each field in it, however it is dotted or spelt, is looked up by its place."""

    def __init__(self, rule: str, known: Sequence[str], rows: Sequence[Row], where: object) -> None:
        self._known, self._rows, self._where = known, rows, where
        self.bound: dict[str, int] = {}
        nodes = rules.nodes(rule if rules.parses(rule) else _respelt(rule, known))
        self._own = {each.id for each in nodes if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)}
        self.expects_blanks = any(isinstance(each, ast.Constant) and each.value in (None, "") for each in nodes)
        texts = (each.value for each in nodes if isinstance(each, ast.Constant) and isinstance(each.value, str))
        self.quotes_values = any(each and notation.Notation().value(each) != each for each in texts)  # as in == "1"
        self.expression = ast.unparse(self.visit(nodes[0]))

    def visit_Call(self, node: ast.Call) -> ast.AST:
        """A call's own name is a function or a method, and no field."""
        if isinstance(node.func, ast.Attribute):
            node.func.value = self.visit(node.func.value)
        node.args, node.keywords = list(map(self.visit, node.args)), list(map(self.visit, node.keywords))
        return node

    def visit(self, node: ast.AST) -> Any:
        if not (steps := _steps(node)) or steps[0] in self._own:
            return super().visit(node)
        name = ".".join(steps[1:] if steps[0] == "row" and steps[1:] and "row" not in self._known else steps)
        try:
            path = paths.find(name, self._known, self._rows, self._where)
        except WorkbenchError:
            if (
                isinstance(node, ast.Subscript)
                and isinstance(node.slice, ast.Constant)
                and isinstance(node.slice.value, int)
            ):
                return super().visit(node)
            raise
        return ast.parse(f"{_ROW}[{self.bound.setdefault(path, len(self.bound))}]", mode="eval").body


def _steps(node: ast.AST) -> list[str]:
    """The names in `a.b[0]['c']`. Empty for any other kind of node."""
    match node:
        case ast.Name(id=name):
            return [name]
        case (
            ast.Attribute(value=outer, attr=step)
            | ast.Subscript(value=outer, slice=ast.Constant(value=str() | int() as step))
        ):
            return [*before, str(step)] if (before := _steps(outer)) else []
    return []


def _holds(rule: str, table: RowTable, where: object) -> list[bool | None]:
    """Whether each row passes. None where the rule fails, or needs a value that is blank."""
    from workbench.logs.mapping import fields

    binder = _Binder(rule, list(fields.profile(table)), [row for _, row in fields.sample_of(table)], where)
    columns = [_typed(table, path, binder.quotes_values) for path in binder.bound]
    rows = [
        {_ROW: {at: e for at, e in enumerate(row) if e is not None or binder.expects_blanks}}
        for row in zip(*columns, strict=True)
    ]
    if not columns:
        raise WorkbenchError(f"The rule {rule!r} names no field.", "Write it as in: score >= 4")
    held = rules.values(binder.expression, rows, "True if ({}\n) else False", subject=f"The rule {rule!r}")
    if all(each is None for each in held):
        shown = ", ".join(f"{path} = {each[0]!r:.40}" for path, each in zip(binder.bound, columns, strict=True))
        raise WorkbenchError(f"The rule {rule!r} cannot be computed for any row of {where}.", f"The first has {shown}.")
    return held


def _typed(table: RowTable, path: str, is_quoted: bool) -> list[Any]:
    """A field's values. Text such as "5" or "true" becomes that value, except in JSON when the rule has `== "5"`."""
    values = [cells.tidy(paths.value_at(row, path)) for _, row in table.rows]
    written = notation.Notation.of(values, table.delimiter == ";")
    typed = [written.value(each) if isinstance(each, str) else each for each in values]
    if table.from_cells:
        return [cells.structure(each) for each in typed]
    return values if is_quoted or any(isinstance(each, str) for each in typed) else typed

"""Rules: Python expressions over a case's values. They may come from anyone's session, so they run in the sandbox."""

import ast
import difflib
from collections.abc import Mapping, Sequence

from workbench import sandbox
from workbench.core.errors import WorkbenchError
from workbench.core.records import Values

FUNCTIONS = ("abs", "all", "any", "int", "len", "max", "min", "round", "str", "sum")
_BATCH = 20_000


def _parse(rule: str) -> list[ast.AST]:
    try:
        return list(ast.walk(ast.parse(rule.strip(), mode="eval")))
    except (SyntaxError, ValueError, RecursionError):
        raise WorkbenchError(
            f"The rule {rule!r} does not parse.", "Write a Python expression, such as: a < b and answer >= 100"
        ) from None


def names_in(rule: str) -> list[str]:
    nodes = _parse(rule)
    called = {node.func for node in nodes if isinstance(node, ast.Call)}
    names = [node for node in nodes if isinstance(node, ast.Name) and node not in called]
    bound = {node.id for node in names if isinstance(node.ctx, ast.Store)}
    return list(dict.fromkeys(node.id for node in names if node.id not in bound))


def validate(rule: str, known: Mapping[str, str]) -> str:
    """The rule, if it uses only the allowed calls and the `known` names, which come with their words."""
    for node in _parse(rule):
        foreign = isinstance(node, ast.Call) and not (isinstance(node.func, ast.Name) and node.func.id in FUNCTIONS)
        if foreign or isinstance(node, ast.Attribute | ast.Lambda | ast.NamedExpr):
            raise WorkbenchError(f"The rule uses {ast.unparse(node)}.", f"A rule may call only {', '.join(FUNCTIONS)}.")
    for name in names_in(rule):
        if name not in known:
            guess = "".join(f" Did you mean {close}?" for close in difflib.get_close_matches(name, known, n=1))
            listed = ", ".join(f"{each} ({words})" if words else each for each, words in known.items())
            raise WorkbenchError(f"The rule names {name!r}, which is unknown.{guess}", f"It may use {listed}.")
    return rule.strip()


def holds(rule: str, rows: Sequence[Values]) -> list[bool]:
    """Where the rule is true. It is false of a row that lacks one of its values, or on which it cannot be computed."""
    names = names_in(rule)
    program = (
        f"def _holds({', '.join(names)}):\n    try:\n        return True if ({rule.strip()}\n) else False\n"
        "    except (TypeError, ValueError, ZeroDivisionError, IndexError, KeyError):\n        return False\n"
        "[None not in _row and _holds(*_row) for _row in _rows]"
    )
    found: list[bool] = []
    for start in range(0, len(rows), _BATCH):
        batch = [[row.get(name) for name in names] for row in rows[start : start + _BATCH]]
        try:
            found += sandbox.run(program, {"_rows": batch})
        except sandbox.SandboxError as error:
            raise WorkbenchError(f"The rule {rule!r} fails with {error}.", "Correct it.") from None
    return found

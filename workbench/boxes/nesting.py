"""A family's rule is already a box. One lies inside another when its conditions imply the other's."""

import ast
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any

Clause = tuple[str, type[ast.cmpop] | None, Any]  # an expression against a constant; with no operator, any other
_MIRROR: dict[type[ast.cmpop], type[ast.cmpop]] = {
    ast.Lt: ast.Gt,
    ast.LtE: ast.GtE,
    ast.Eq: ast.Eq,
    ast.NotEq: ast.NotEq,
}
_MIRROR |= {right: left for left, right in _MIRROR.items()}
_HOLDS: dict[type[ast.cmpop] | None, Callable[[Any, Any], bool]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.In: lambda value, listed: value in listed,
    ast.NotIn: lambda value, listed: value not in listed,
}


def implies(inner: str, outer: str) -> bool:
    """True only when it is certain. Rules that coincide through the family's code, and not their form, stay apart."""
    try:
        return _implies(*(ast.parse(rule.strip(), mode="eval").body for rule in (inner, outer)))
    except (SyntaxError, ValueError, RecursionError):
        return False


def parents(rules: Sequence[str]) -> list[int | None]:
    """For each rule, the narrowest other that holds it. Of two equal rules, the first holds the second."""
    holds = [[implies(inner, outer) for outer in rules] for inner in rules]
    above = [
        [b for b, held in enumerate(row) if held and a != b and (b < a or not holds[b][a])]
        for a, row in enumerate(holds)
    ]
    return [
        max((b for b in each if len(above[b]) < len(each)), key=lambda b: len(above[b]), default=None) for each in above
    ]


def _implies(inner: ast.expr, outer: ast.expr) -> bool:
    if isinstance(inner, ast.BoolOp) and isinstance(inner.op, ast.Or):
        return all(_implies(each, outer) for each in inner.values)
    if isinstance(outer, ast.BoolOp):
        combine = any if isinstance(outer.op, ast.Or) else all
        if combine(_implies(inner, each) for each in outer.values):
            return True
    given = list(_conditions(inner))
    return all(any(_follows(each, wanted) for each in given) for wanted in _conditions(outer))


def _conditions(node: ast.expr) -> Iterator[Clause]:
    if isinstance(node, ast.BoolOp) and isinstance(node.op, ast.And):
        for each in node.values:
            yield from _conditions(each)
    elif isinstance(node, ast.Compare):
        for left, sign, right in zip([node.left, *node.comparators], node.ops, node.comparators, strict=False):
            if type(sign) in _HOLDS and (value := _constant(right)) is not None:
                yield ast.unparse(left), type(sign), value
            elif type(sign) in _MIRROR and (value := _constant(left)) is not None:
                yield ast.unparse(right), _MIRROR[type(sign)], value
            else:
                yield ast.unparse(ast.Compare(left, [sign], [right])), None, None
    elif not (isinstance(node, ast.Constant) and node.value is True):
        yield ast.unparse(node), None, None


def _constant(node: ast.expr) -> Any:
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError):
        return None


def _follows(given: Clause, wanted: Clause) -> bool:
    (subject, sign, value), (other, wanted_sign, limit) = given, wanted
    if given == wanted or subject != other or not sign or not wanted_sign:
        return given == wanted
    try:
        if sign is ast.Eq or (sign is ast.In and not isinstance(value, str)):
            return all(_HOLDS[wanted_sign](each, limit) for each in ([value] if sign is ast.Eq else value))
        if wanted_sign is ast.NotEq:
            return not _HOLDS[sign](limit, value)
        same_way = {sign, wanted_sign} <= {ast.Lt, ast.LtE} or {sign, wanted_sign} <= {ast.Gt, ast.GtE}
        return same_way and (_HOLDS[wanted_sign](value, limit) or (value == limit and sign in (ast.Lt, ast.Gt)))
    except TypeError:
        return False

"""Reads data that is written as Python, without running any of it."""

import ast
import contextlib
import operator
import warnings
from typing import Any

_NAMES = {"true": True, "false": False, "null": None}
_ARITHMETIC = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv}


def expression(source: str) -> ast.expr | None:
    with (
        contextlib.suppress(SyntaxError, ValueError, RecursionError, MemoryError),
        warnings.catch_warnings(action="ignore"),
    ):
        return ast.parse(source.strip(), mode="eval").body
    return None


def value(node: ast.expr | None) -> Any:
    """The JSON value that it spells. A call is the object of its named arguments, and anything else is its own text."""
    match node:
        case ast.Constant(value=str() | int() | float() | None as constant):
            return constant
        case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items):
            return list(map(value, items))
        case ast.Dict(keys=keys, values=values):
            return {str(value(key)): value(each) for key, each in zip(keys, values, strict=True)}
        case ast.Call(args=[], keywords=keywords):
            return {str(each.arg): value(each.value) for each in keywords}
        case ast.Name(id=name):
            return _NAMES.get(name, name)
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float() as number)):
            return -number
        case ast.BinOp(left=ast.Constant(value=int() | float() as a), right=ast.Constant(value=int() | float() as b)):
            with contextlib.suppress(KeyError, ArithmeticError):
                return _ARITHMETIC[type(node.op)](a, b)
    return node and ast.unparse(node)

"""Where Monty, the built-in sandbox, differs from CPython: what can be mended, and what stays in doubt."""

import ast
import contextlib
import copy
import re

import regex

SET_WALKED = "\0a set was walked"  # printed when the order of a set may have mattered
_LISTS_IN_MONTY = ("zip", "enumerate", "reversed")
_WALKS = (*_LISTS_IN_MONTY, "list", "tuple", "iter", "map", "filter", "join", "extend", "fromkeys", "deque")
_TAKES_ALL = ("sum", "list", "tuple", "set", "frozenset", "dict", "sorted", "min", "max", "join", "extend", "Counter")
_RESIZES = ("append", "extend", "insert", "pop", "remove", "clear")
_VARYING = {"re": "regular expressions", "random": "random numbers", "time": "the clock", "datetime": "the clock"}
_A_TYPE = r"type\(.*|int|float|str|list|dict|tuple|bool|set"
_IN_ORDER = f"""
def _in_order(items):
    if isinstance(items, (set, frozenset)) and len(items) > 1:
        print({SET_WALKED!r})
        return list(items)[::_step]
    return items
"""


def _called(node: ast.AST | None) -> str:
    function = node.func if isinstance(node, ast.Call) else None
    return function.id if isinstance(function, ast.Name) else getattr(function, "attr", "")


def _call(name: str, argument: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(name, ast.Load()), [argument], [])


class _Mending(ast.NodeTransformer):
    """Makes iterators of what Monty gives as lists, and passes whatever is walked through `_in_order`."""

    def __init__(self, has_sets: bool) -> None:
        self._has_sets = has_sets

    def _walked(self, items: ast.expr) -> ast.expr:
        return _call("_in_order", items) if self._has_sets else items

    def visit_GeneratorExp(self, node: ast.GeneratorExp) -> ast.expr:
        self.generic_visit(node)
        return _call("iter", node)

    def visit_For(self, node: ast.For | ast.comprehension) -> ast.AST:
        self.generic_visit(node)
        node.iter = self._walked(node.iter)
        return node

    visit_comprehension = visit_For

    def visit_Call(self, node: ast.Call) -> ast.expr:
        name, has_key = _called(node), any(each.arg == "key" for each in node.keywords)
        match node:
            case ast.Call(args=[ast.Call(func=ast.Name(id="list"), args=[items])]) if name == "sorted" and not has_key:
                node.args = [items]  # sorting undoes whatever order the list had
        self.generic_visit(node)
        if name in _WALKS or has_key:
            node.args = [each if isinstance(each, ast.Starred) else self._walked(each) for each in node.args]
        return _call("iter", node) if name in _LISTS_IN_MONTY and isinstance(node.func, ast.Name) else node


def _has_sets(tree: ast.Module) -> bool:
    return any(
        isinstance(each, ast.Set | ast.SetComp) or _called(each) in ("set", "frozenset") for each in ast.walk(tree)
    )


def mended(code: ast.Module, backwards: bool) -> str:
    """The code, changed to behave in Monty as it would in CPython. Sets are walked in one order or in the other."""
    own = {each.name for each in code.body if isinstance(each, ast.FunctionDef)}
    own |= {each.id for each in ast.walk(code) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)}
    tree = code if own & {"iter", *_LISTS_IN_MONTY} else _Mending(_has_sets(code)).visit(copy.deepcopy(code))
    return f"_step = {-1 if backwards else 1}\n{_IN_ORDER}\n{ast.unparse(tree)}"


def doubt_of_any_result(code: ast.Module) -> str | None:
    """What in the code could make it pass in one interpreter and fail in the other."""
    for node in ast.walk(code):
        if isinstance(node, ast.Compare) and any(isinstance(each, ast.Is | ast.IsNot) for each in node.ops):
            sides = (getattr(each, "value", ast.unparse(each)) for each in (node.left, *node.comparators))
            if not any(side is None or isinstance(side, bool) or re.fullmatch(_A_TYPE, str(side)) for side in sides):
                return "`is` between values"
        if (
            isinstance(node, ast.For)
            and _called(node.iter) in _LISTS_IN_MONTY
            and _changes_what_it_walks(node, sizes=True)
        ):
            return "a list that changes size in a loop over it"
        if _called(node) in ("findall", "finditer", "sub", "split", "compile") and _may_match_nothing(node):
            return "a pattern that can match nothing"
        if isinstance(node, ast.FunctionDef) and re.fullmatch(r"__(?!init|eq|repr|str)\w+__", node.name):
            return "special methods"
    return None


def doubt_of_failure(code: ast.Module, is_assert: bool) -> str | None:
    """What in the code could make it fail in Monty alone."""
    nodes = list(ast.walk(code))
    drained = {
        id(each.args[0]) for each in nodes if isinstance(each, ast.Call) and each.args and _called(each) in _TAKES_ALL
    }
    for node in nodes:
        if (
            isinstance(node, ast.GeneratorExp)
            and id(node) not in drained
            and (not is_assert or _has_effects(node, code))
        ):
            return "a generator, which Monty runs to its end at once"
        if (
            isinstance(node, ast.For)
            and _called(node.iter) in _LISTS_IN_MONTY
            and _changes_what_it_walks(node, sizes=False)
        ):
            return "a list that changes in a loop over it"
        if isinstance(node, ast.Import | ast.ImportFrom):
            modules = [node.module or ""] if isinstance(node, ast.ImportFrom) else [each.name for each in node.names]
            if varying := next((_VARYING[each] for each in modules if each in _VARYING), None):
                return varying
        if isinstance(node, ast.ExceptHandler) and re.search(r"^$|\bException|Import|Attribute|Type", _caught(node)):
            return "a handler that could hide what Monty lacks"
        if _called(node) in ("hash", "id") or (_has_no_arguments(node, "pop") and _has_sets(code)):
            return "hashes, or the order of a set"
    return None


def _caught(handler: ast.ExceptHandler) -> str:
    return ast.unparse(handler.type) if handler.type else ""


def _has_no_arguments(node: ast.AST, name: str) -> bool:
    return isinstance(node, ast.Call) and _called(node) == name and not node.args


def _has_effects(generator: ast.GeneratorExp, code: ast.Module) -> bool:
    """Whether it matters when the generator runs: it changes something, or is kept for later."""
    is_kept = any(isinstance(each, ast.Assign | ast.Return) and each.value is generator for each in ast.walk(code))
    return is_kept or any(_called(each) in (*_RESIZES, "add", "next") for each in ast.walk(generator))


def _changes_what_it_walks(loop: ast.For, sizes: bool) -> bool:
    walked = {each.id for each in getattr(loop.iter, "args", ()) if isinstance(each, ast.Name)}
    for node in (each for statement in loop.body for each in ast.walk(statement)):
        resizes = isinstance(node, ast.Attribute) and node.attr in _RESIZES
        stores = isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store) and not sizes
        if (resizes or stores) and getattr(getattr(node, "value", None), "id", None) in walked:
            return True
    return False


def _may_match_nothing(call: ast.AST) -> bool:
    match call:
        case ast.Call(func=ast.Attribute(value=ast.Name(id="re")), args=[ast.Constant(value=str(pattern)), *_]):
            with contextlib.suppress(regex.error, TimeoutError, RecursionError):
                return not re.search(r"\{\d{4}", pattern) and bool(regex.match(pattern[:500], "", timeout=0.1))
    return False

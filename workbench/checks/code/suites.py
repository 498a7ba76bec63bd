"""Turns a reference's tests, in any of the usual forms, into code that runs them and counts its asserts."""

import ast
import builtins
import re
from typing import Any

from workbench.checks.code import programs
from workbench.core.records import Values

RAN = "_asserts_run"
_SET_UP = ("test_imports", "test_setup_code", "test_setup", "setup_code")
_UNITTEST = """
import unittest
for _case in [{}]:
    unittest.defaultTestLoader.loadTestsFromTestCase(_case).debug()
"""


def is_tests(value: object) -> bool:
    lines = value if isinstance(value, list) else [value]
    pattern = r"^[ \t]*(?:assert\b.*[(=]|(?:self\.|np\.testing\.)assert\w+\(|def check\()"
    return bool(lines) and all(isinstance(line, str) and re.search(pattern, line, re.MULTILINE) for line in lines)


def runner(reference: Any, metadata: Values, prompt: str, code: ast.Module) -> ast.Module:
    """The tests, ready to follow the reply's code. Tests that do not parse raise SyntaxError."""
    parts = [*(metadata.get(name) or "" for name in _SET_UP), reference]
    tests = programs.parsed(
        "\n".join("\n".join(map(str, each)) if isinstance(each, list) else str(each) for each in parts)
    )
    tests.body = [line for each in tests.body for line in _outside_main(each)]
    calls = [*_alias(tests, prompt, code), *_calls(tests, str(metadata.get("entry_point") or ""), prompt, code)]
    before, after = (ast.parse("\n".join(line for line in calls if ("(" in line) == last)) for last in (False, True))
    counted = _Counting().visit(ast.Module([*before.body, *tests.body, *after.body], []))
    return ast.Module([*ast.parse(f"{RAN} = set()").body, *counted.body], [])


def needed(tests: ast.Module) -> list[str]:
    """The functions that the tests call and do not define."""
    nodes = list(ast.walk(tests))
    own = {each.name for each in nodes if isinstance(each, ast.FunctionDef | ast.ClassDef)}
    own |= {each.arg for each in nodes if isinstance(each, ast.arg)}
    own |= {each.asname or each.name for each in nodes if isinstance(each, ast.alias)}
    own |= {each.id for each in nodes if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)}
    called = (each.func.id for each in nodes if isinstance(each, ast.Call) and isinstance(each.func, ast.Name))
    return [name for name in dict.fromkeys(called) if name not in own and not hasattr(builtins, name)]


def _outside_main(statement: ast.stmt) -> list[ast.stmt]:
    """The statement, or the body of its test of `__name__`. A test runner is left out, as we call the tests."""
    is_guard = isinstance(statement, ast.If) and "__name__" in ast.unparse(statement.test)
    lines = statement.body if isinstance(statement, ast.If) and is_guard else [statement]
    return [each for each in lines if not re.match(r"(?:unittest|pytest)\.main\(", ast.unparse(each))]


def _main_function(code: ast.Module) -> str | None:
    """The only function that no other in the code calls."""
    names = programs.functions(code)
    uses = ((f.name, n) for f in code.body if isinstance(f, ast.FunctionDef) for n in ast.walk(f))
    helpers = {node.id for user, node in uses if isinstance(node, ast.Name) and node.id != user}
    roots = set(names) - helpers
    return roots.pop() if len(roots) == 1 else None


def _alias(tests: ast.Module, prompt: str, code: ast.Module) -> list[str]:
    """Gives the reply's function the name that the tests use, if the prompt never told it that name."""
    lacking = [name for name in needed(tests) if not re.search(rf"\b{name}\b", ast.unparse(code))]
    is_untold = len(lacking) == 1 and not re.search(rf"\b{lacking[0]}\(|`{lacking[0]}`", prompt)
    return [f"{lacking[0]} = {main}"] if is_untold and (main := _main_function(code)) else []


def _calls(tests: ast.Module, entry_point: str, prompt: str, code: ast.Module) -> list[str]:
    """A call for each test function or class that the tests only define."""
    used = {each.id for each in ast.walk(tests) if isinstance(each, ast.Name)}
    asked = re.findall(r"^def (\w+)\(", programs.stub(prompt), re.MULTILINE)[-1:]
    candidate = next(filter(None, [entry_point.isidentifier() and entry_point, *asked, _main_function(code)]), None)
    calls = []
    for each in tests.body:
        if isinstance(each, ast.ClassDef) and any("TestCase" in ast.unparse(base) for base in each.bases):
            calls.append(_UNITTEST.format(each.name))
        elif isinstance(each, ast.FunctionDef) and each.name not in used and re.match("check|test", each.name):
            takes = len(each.args.args) - len(each.args.defaults)
            if takes == 0 or (takes == 1 and candidate):
                calls.append(f"{each.name}({candidate if takes else ''})")
    return calls


class _Counting(ast.NodeTransformer):
    def visit_Assert(self, node: ast.Assert) -> list[ast.stmt]:
        """Counts the assert, and has it say what it asserted."""
        node.msg = ast.Constant(ast.unparse(node.test)[:200])
        return [*ast.parse(f"{RAN}.add(1)").body, node]

    def visit_Expr(self, node: ast.Expr) -> list[ast.stmt]:
        is_check = isinstance(node.value, ast.Call) and ".assert" in ast.unparse(node.value.func)
        return [*ast.parse(f"{RAN}.add(1)" if is_check else "").body, node]

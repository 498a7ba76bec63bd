"""Checks Python in a reply by running it against asserts in the sandbox."""

import ast
import builtins
import re
import warnings

from workbench import sandbox
from workbench.checks import final
from workbench.checks.attempt import BEYOND_CHECKER, NO_ANSWER, Attempt, failed, passed, unverified
from workbench.core.records import Verdict

_LONGEST = 50_000
_SECONDS = 2.0
# Other errors may only mean that the sandbox lacks a module, a method or an argument.
_CERTAIN = ("AssertionError", "IndexError", "KeyError", "ZeroDivisionError", "ValueError", "UnboundLocalError")
_SET_ORDER = re.compile(r"(?:list|tuple|join|iter|\bin)[ (]set\(")
_DEMONSTRATION = (ast.Expr, ast.Assert, ast.If)


def is_asserts(value: object) -> bool:
    lines = value if isinstance(value, list) else [value]
    return all(isinstance(line, str) and re.search(r"^[ \t]*assert\b.*[(=]", line, re.MULTILINE) for line in lines)


def _program(text: str) -> ast.Module:
    """The reply's definitions, without the calls and prints that show them off."""
    blocks = [body for language, body in final.fenced(text) if language in ("", "py", "python", "python3")]
    defining = [block for block in blocks if re.search(r"^(?:def|class|import|from) ", block, re.MULTILINE)]
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse("\n".join(defining or blocks) or text)
    tree.body = [statement for statement in tree.body if not isinstance(statement, _DEMONSTRATION)]
    return tree


def check_code(attempt: Attempt) -> Verdict:
    if len(attempt.text) > _LONGEST:
        return unverified(BEYOND_CHECKER, f"The reply is over {_LONGEST:,} characters long.")
    try:
        code = ast.unparse(_program(attempt.text))
    except SyntaxError as error:
        if final.fenced(attempt.text) or attempt.text.startswith("def "):
            return failed(None, "syntax error", f"The code does not parse: {error.msg}.")
        code = ""
    except (ValueError, RecursionError, MemoryError):
        code = ""
    if not code:
        return unverified(NO_ANSWER, "The reply holds no code.")
    reference = attempt.argument or attempt.reference
    tests = "\n".join(reference) if isinstance(reference, list) else str(reference)
    try:
        sandbox.run(f"{code}\n{tests}\nNone", seconds=_SECONDS)
    except sandbox.SandboxError as error:
        undefined = re.search(r"name '(\w+)' is not defined", str(error))
        certain = error.kind in _CERTAIN or (undefined and not hasattr(builtins, undefined[1]))
        if certain and not _SET_ORDER.search(code):
            symptom = "assert failed" if error.kind == "AssertionError" else f"raises {error.kind}"
            return failed(code, symptom, f"The code fails its asserts: {error}.")
        return unverified(BEYOND_CHECKER, f"The sandbox could not settle it: {error}.", code)
    return passed(code, "The code passes every assert.")

"""Checks Python in a reply by running it against the reference's tests."""

import ast
import builtins
import re

from workbench import sandbox
from workbench.checks.attempt import BEYOND_CHECKER, NO_ANSWER, Attempt, failed, passed, unverified
from workbench.checks.code import gaps, programs, suites
from workbench.core.records import Verdict
from workbench.sandbox import SandboxError, cpython

_LONGEST = 50_000
_SECONDS = 2.0
# In Monty, other errors may only mean that it lacks a module, a method or an argument.
_CERTAIN = re.compile(
    r"(?:Assertion|Index|Key|ZeroDivision|Value|UnboundLocal)Error(?!.*(?:support|implemented))"
    r"|(?:Type|Attribute)Error: .*'NoneType'|TypeError: (?:can only concatenate|\w+\(\) missing \d+ required)"
)
_UNCERTAIN_IN_CPYTHON = ("TimeoutError", "MemoryError", "SystemError", "ModuleNotFoundError", "ImportError", "OSError")
_TRY_CPYTHON = " --cpython runs it in real CPython."


def check_code(attempt: Attempt) -> Verdict:
    if len(attempt.text) > _LONGEST:
        return unverified(BEYOND_CHECKER, f"The reply is over {_LONGEST:,} characters long.")
    try:
        code = programs.program(attempt.text, programs.stub(attempt.prompt[-_LONGEST:]))
    except SyntaxError as error:
        return failed(None, "syntax error", f"The code does not parse: {error.msg}.")
    if not code or not code.body:
        return unverified(NO_ANSWER, "The reply holds no code.")
    try:
        tests = suites.runner(attempt.argument or attempt.reference, attempt.metadata, attempt.prompt, code)
        return (_in_cpython if attempt.how.cpython else _in_monty)(code, tests)
    except SyntaxError as error:
        return unverified(BEYOND_CHECKER, f"The reference's tests do not parse: {error.msg}.")
    except RecursionError:
        return unverified(BEYOND_CHECKER, "The code is nested too deeply.")


def _in_cpython(code: ast.Module, tests: ast.Module) -> Verdict:
    source = ast.unparse(code)
    try:
        return _passed(source, cpython.run(f"{source}\n{ast.unparse(tests)}\nlen({suites.RAN})"))
    except SandboxError as error:
        if error.kind in _UNCERTAIN_IN_CPYTHON or _lacks_fixture(error, code, tests):
            return unverified(BEYOND_CHECKER, f"The tests could not be run to their end: {error}.", source)
        return _failed(source, error)


def _in_monty(code: ast.Module, tests: ast.Module) -> Verdict:
    source, whole = ast.unparse(code), ast.Module([*code.body, *tests.body], [])
    printed: list[str] = []

    def run(backwards: bool) -> int:
        program = f"{gaps.mended(whole, backwards)}\nlen({suites.RAN})"
        return int(sandbox.run(program, seconds=_SECONDS, printed=printed))

    doubt = gaps.doubt_of_any_result(code)
    try:
        ran = run(backwards=False)
        if gaps.SET_WALKED in printed[0]:
            run(backwards=True)
        verdict = _passed(source, ran)
    except SandboxError as error:
        if not (_CERTAIN.match(str(error)) or _names_nothing(error, code, tests)):
            return unverified(BEYOND_CHECKER, f"The sandbox could not settle it: {error}.{_TRY_CPYTHON}", source)
        doubt = doubt or gaps.doubt_of_failure(code, error.kind == "AssertionError")
        doubt = "the order of a set" if gaps.SET_WALKED in printed[0] else doubt
        verdict = _failed(source, error)
    if doubt:
        return unverified(BEYOND_CHECKER, f"The sandbox may differ from CPython on {doubt}.{_TRY_CPYTHON}", source)
    return verdict


def _undefined(error: SandboxError) -> str | None:
    found = re.match(r"NameError: name '(\w+)' is not defined", str(error))
    return found[1] if found else None


def _lacks_fixture(error: SandboxError, code: ast.Module, tests: ast.Module) -> bool:
    """Whether the tests need a name that was never the reply's to define."""
    name = _undefined(error)
    is_the_replys = name in suites.needed(tests)[:1] or any(
        getattr(each, "id", None) == name for each in ast.walk(code)
    )
    return name is not None and not is_the_replys


def _names_nothing(error: SandboxError, code: ast.Module, tests: ast.Module) -> bool:
    """Whether the code uses or leaves out a name that CPython would lack too."""
    name, imports_all = _undefined(error), "import *" in ast.unparse(code)
    is_pythons = not name or hasattr(builtins, name) or name in ("exit", "quit")
    return not (is_pythons or imports_all or _lacks_fixture(error, code, tests))


def _passed(source: str, ran: int) -> Verdict:
    if ran:
        return passed(source, "The code passes every test.")
    return unverified(BEYOND_CHECKER, "None of the reference's tests ran.", source)


def _failed(source: str, error: SandboxError) -> Verdict:
    symptom = "assert failed" if error.kind == "AssertionError" else f"raises {error.kind}"
    return failed(source, symptom, f"The code fails its tests: {error}.")

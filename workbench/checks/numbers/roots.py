"""Checks the several solutions of an equation, in any order."""

import re
from collections.abc import Callable

from workbench.checks.attempt import UNSURE, Attempt, mismatch, passed, unverified
from workbench.checks.numbers import solutions
from workbench.checks.numbers.numerals import as_numeral
from workbench.core.records import Verdict

_ASKS_FOR_ROOTS = re.compile(
    r"\b(?:solve|roots|solutions?|zero(?:e?s)|eigenvalues|values|satisf\w+|find all)\b|= ?0\b", re.IGNORECASE
)
_ASKS_OTHERWISE = re.compile(
    r"\b(?:order(?:ed)?|sort\w*|respectively|system|(?:an?|one|any) (?:\w+ )?(?:root|solution|value))\b", re.IGNORECASE
)
_EITHER_SIGN = re.compile(r"±|\\pm|\+/-")
_THOUSANDS = re.compile(r"\d,\d{3}")
_MOST_ROOTS = 8


def expected_roots(reference: object, prompt: str) -> tuple[str, ...]:
    """The solutions that the reference lists. There are none if it may be a sequence, a point or alternatives."""
    written = ", ".join(map(str, reference)) if isinstance(reference, list) else str(reference)
    if not re.search(r"[,;±]|\\pm|\+/-| (?:or|and) ", written) or not re.search(r"\d", written):
        return ()
    found = solutions.in_reference(written)
    if not found or len(found.values) > _MOST_ROOTS or _THOUSANDS.search(written):
        return ()
    question = prompt[-600:]
    is_evident = found.unknowns or _EITHER_SIGN.search(written)
    is_asked = _ASKS_FOR_ROOTS.search(question) and not _ASKS_OTHERWISE.search(question)
    return found.values if is_evident or is_asked else ()


def check_roots(attempt: Attempt, check_one: Callable[[Attempt], Verdict]) -> Verdict | None:
    """The verdict on a reply's solutions, each compared by `check_one`. None unless both sides list solutions."""
    if attempt.argument == "ordered" or not (expected := expected_roots(attempt.reference, attempt.prompt)):
        return None
    got = solutions.in_reply(attempt.text)
    if not 0 < len(got.values) <= _MOST_ROOTS:
        return None
    shown = ", ".join(got.values)
    grid = [[_compare(value, root, check_one) for root in expected] for value in got.values]
    by_root = list(zip(*grid, strict=True))
    is_same = all("pass" in line for line in (*grid, *by_root))
    is_missing, is_extra = (any(set(line) == {"fail"} for line in lines) for lines in (by_root, grid))
    is_plain = got.is_firm and len(got.unknowns) < 2  # several unknowns make one solution, whose order counts
    if is_plain and is_same:
        return passed(shown)
    if is_plain and (is_missing or is_extra):
        return mismatch(shown, attempt.reference, "missing item" if is_missing else "extra item")
    return unverified(UNSURE, "It is not plain that the reply's solutions are the reference's.", shown)


def _compare(value: str, root: str, check_one: Callable[[Attempt], Verdict]) -> str:
    """The verdict on one value. Two exact numbers need no parser."""
    first, second = as_numeral(value), as_numeral(root)
    if first and second and (first.value == second.value or not (first.decimals or second.decimals)):
        return "pass" if first.value == second.value else "fail"
    return check_one(Attempt(rf"\boxed{{{value}}}", root)).verdict

"""Checks an answer that is a Python value, where case, quotes and types all count."""

import ast
import contextlib
import json
import re
import warnings
from typing import Any

from workbench.checks.attempt import NO_ANSWER, UNSURE, Attempt, mismatch, passed, unverified
from workbench.checks.extract import final
from workbench.core.records import Verdict

NOT_A_VALUE = object()
_LONGEST = 20_000
_BARE = 80  # characters; a reply this short is its own answer, line breaks and all
_ASSERTED = re.compile(r"^assert .*\) == ")


def parsed(text: str) -> Any:
    """The value that the text spells in Python or in JSON, or else `NOT_A_VALUE`."""
    unreadable = ValueError, SyntaxError, TypeError, RecursionError, MemoryError, OverflowError
    for parse in (ast.literal_eval, json.loads) if len(text) <= _LONGEST else ():
        with contextlib.suppress(*unreadable), warnings.catch_warnings(action="ignore"):
            return parse(text.strip())
    return NOT_A_VALUE


def are_values(references: list[Any]) -> bool:
    """Whether the references are Python values of several types, as a program's outputs are."""
    texts = [each for each in references if isinstance(each, str)]
    values = [value for value in map(parsed, texts) if value is not NOT_A_VALUE]
    kinds = {"number" if type(each) in (int, float) else type(each).__name__ for each in values}
    return bool(values) and len(values) >= 0.9 * len(references) and "str" in kinds and len(kinds) > 1


def check_value(attempt: Attempt) -> Verdict:
    written = attempt.reference if isinstance(attempt.reference, str) else repr(attempt.reference)
    wanted, answer = parsed(written), _answer(attempt.text)
    got = parsed(answer)
    if answer.strip() == written or (type(got) is type(wanted) and got is not NOT_A_VALUE and got == wanted):
        return passed(answer)
    if wanted is NOT_A_VALUE:
        return unverified(UNSURE, "The reference is not a Python value.", answer)
    if isinstance(wanted, str) and answer == wanted:
        return passed(answer, "The reply gives the right string, without its quotes.")
    if got == wanted or _loosely(answer) == _loosely(written):
        return unverified(UNSURE, "The answer differs from the reference only in its type or its quotes.", answer)
    if got is NOT_A_VALUE and answer.strip() != attempt.text.strip() and not final.stated(attempt.text):
        return unverified(NO_ANSWER, "The reply gives no Python value.")
    return mismatch(answer, written, "wrong value")


def _answer(text: str) -> str:
    if ("\n" not in text.strip() or len(text) <= _BARE) and "```" not in text and not final.stated(text):
        return _ASSERTED.sub("", text)
    blocks = [body.strip() for _, body in final.fenced(text)]
    last = final.stated(text) or (blocks[-1] if blocks else text.strip()).rpartition("\n")[2]
    answer = _ASSERTED.sub("", last.strip())
    return answer if parsed(answer) is not NOT_A_VALUE else answer.removesuffix(".").strip("`* ")


def _loosely(text: str) -> str:
    """The text without its quotes and escapes, and with one kind of bracket."""
    return text.translate(str.maketrans("()", "[]", "\\'\"")).replace(", ", ",")

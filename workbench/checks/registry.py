"""The checkers by name, and which one suits a reference."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

import regex

from workbench.checks import (
    choice,
    code,
    conduct,
    constraints,
    dates,
    exact,
    latex,
    lists,
    number,
    structured,
    text,
    yesno,
)
from workbench.checks.attempt import Checker
from workbench.checks.numerals import as_numeral
from workbench.checks.phrases import mentions, normal
from workbench.core.errors import WorkbenchError

CHECKERS: dict[str, Checker] = {
    "number": number.check_number,
    "latex": latex.check_latex,
    "choice": choice.check_choice,
    "yesno": yesno.check_yes_no,
    "date": dates.check_date,
    "list": lists.check_list,
    "text": text.check_text,
    "exact": exact.check_exact,
    "regex": exact.check_regex,
    "json": structured.check_json,
    "tool": structured.check_tool,
    "format": constraints.check_format,
    "code": code.check_code,
    **conduct.CONDUCT,
    **conduct.PAIRED,
}
CUSTOM = "python/"
# These see the whole reply, and a reference that is a list is one answer to them, not several accepted ones.
WHOLE = ("list", "json", "tool", "format", "code", "regex", *conduct.PAIRED)


def needs_reference(checker: str) -> bool:
    name, _, argument = checker.partition(":")
    if name.startswith(CUSTOM) or name in ("json", *conduct.CONDUCT):
        return False
    return not (argument and name in ("regex", "format", "code"))


def validate(checker: str) -> str:
    name, _, argument = checker.partition(":")
    if name not in CHECKERS and not name.startswith(CUSTOM):
        raise WorkbenchError(
            f"Unknown checker {name!r}.", f"Use one of {', '.join(CHECKERS)}, or python/MODULE:FUNCTION."
        )
    if argument and name == "number" and not as_numeral(argument):
        raise WorkbenchError(f"The tolerance {argument!r} is not a number.", "Write number:0.01 or number:2%.")
    if argument and name == "json" and not isinstance(structured.decoded(argument), Mapping):
        raise WorkbenchError("The JSON checker's schema is not a JSON object.", "Give it inline, or as json:@FILE.")
    if argument and name == "format" and not constraints.as_constraints(argument):
        names = ", ".join(constraints.NAMES)
        raise WorkbenchError(f"Cannot read the constraints {argument!r}.", f"Write NAME=VALUE, with any of {names}.")
    if name == "regex":
        try:
            regex.compile(argument)
        except regex.error as error:
            raise WorkbenchError(f"The pattern {argument!r} is not valid: {error}.", "Correct it.") from None
    return checker


def infer_whole(reference: Any) -> str | None:
    """The checker for a reference that is a structure, and so not a list of accepted answers."""
    value = structured.decoded(reference) if isinstance(reference, str) and reference[:1] in "[{" else reference
    if structured.tool_calls(value):
        return "tool"
    if isinstance(value, Mapping):
        return "format" if constraints.as_constraints(value) and not structured.is_schema(value) else "json"
    return "code" if code.is_asserts(value) else None


def infer(reference: Any, prompt: str, options: tuple[str, ...]) -> str:
    if isinstance(reference, list):
        return "list"
    written = str(reference).strip()
    options = options or choice.split_options(prompt)[1]
    if choice.reference_letter(written, options) and (options or re.fullmatch(r"[A-J]|\([A-Z]\)", written)):
        return "choice"
    if choice.as_truth(written) is not None:
        return "yesno"
    if number.split_tolerance(reference)[0]:
        return "number"
    if dates.is_date(written):
        return "date"
    if not any(map(str.isalnum, written)):
        return "exact"
    if latex.looks_like_latex(written):
        return "latex"
    return "list" if _is_list(written, prompt) else "text"


def _is_list(written: str, prompt: str) -> bool:
    """Several numbers, or items of the prompt that it asks to have put in order."""
    parts = re.split(r",\s*", written)
    if len(parts) > 1 and all(map(as_numeral, parts)):
        return True
    items, asked = lists.list_items(written, spaced=len(parts) == 1), normal(prompt[:4000])
    return len(items) > 1 and lists.asks_for_order(prompt) and all(mentions(asked, item) for item in items)

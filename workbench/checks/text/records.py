"""Checks a record, in JSON or YAML, field by field."""

import contextlib
from collections.abc import Iterator, Mapping
from typing import Any

from workbench.checks.attempt import UNSURE, Attempt, failed, passed, unverified
from workbench.checks.extract import final, wrappers
from workbench.checks.numbers.numerals import as_numeral
from workbench.checks.text import structured
from workbench.core.records import Verdict, as_text
from workbench.core.text import one_line

_LONGEST = 20_000
_BLANKS = "", "null", "none", "~", "n/a", "unknown"


def check_record(attempt: Attempt) -> Verdict:
    """Passes a reply that has each of the reference's values. The argument is the replies' own word for a blank."""
    wanted = structured.decoded(attempt.reference)
    if not isinstance(wanted, Mapping):
        return unverified(UNSURE, "The reference is not a record.")
    if (given := record_in(attempt.text)) is None:
        return failed(None, "invalid output", "The reply holds no record in JSON or YAML.")
    blanks = *_BLANKS, attempt.argument.lower()
    for path, value in _leaves(wanted):
        got, right = (_plain(each, blanks) for each in (wrappers.at_path(given, path), value))
        if got != right:
            symptom = "missing value" if got is None else "invented value" if right is None else "wrong value"
            said, shown = ("a blank" if each is None else one_line(str(each), 60) for each in (got, right))
            return failed(f"{path}: {said}", symptom, f"At {path} the reply has {said}; the reference has {shown}.")
    return passed(None, "Every field matches the reference.")


def record_in(text: str) -> Mapping[str, Any] | None:
    import yaml

    blocks = final.fenced(text)
    body = (blocks[-1][1] if blocks else text)[:_LONGEST]
    found = [each for each in structured.json_values(body) if isinstance(each, dict)]
    with contextlib.suppress(yaml.YAMLError, RecursionError):
        found = found or [yaml.load(body, yaml.BaseLoader)]  # this loader makes nothing but strings, lists and objects
    return found[-1] if found and isinstance(found[-1], dict) else None


def _leaves(record: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in record.items():
        yield from _leaves(value, f"{prefix}{name}.") if isinstance(value, Mapping) else [(f"{prefix}{name}", value)]


def _plain(value: Any, blanks: tuple[str, ...]) -> str | float | None:
    """A value as it is compared: a number, text in lower case, or None for a blank."""
    if isinstance(value, list | dict):
        # YAML's aliases can nest one list in another many times over, so only the top level is spelled out.
        return ", ".join("…" if isinstance(each, list | dict) else str(_plain(each, blanks)) for each in value)
    text = "" if value is None else " ".join(as_text(value).lower().split())
    numeral = as_numeral(text)
    return None if text in blanks else float(numeral.value) if numeral and abs(numeral.value) < 1e300 else text

"""Checks format constraints: length, required and forbidden words, and structure."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from workbench.checks.attempt import UNSURE, Attempt, failed, passed, unverified
from workbench.checks.extract import final
from workbench.checks.text.structured import decoded, is_schema
from workbench.core.errors import WorkbenchError
from workbench.core.records import Verdict, as_text

_COUNTERS: dict[str, Callable[[str], int]] = {
    "words": lambda text: sum(any(map(str.isalnum, word)) for word in text.split()),
    "characters": len,
    "sentences": lambda text: len(final.sentences(text)),
    "lines": lambda text: sum(bool(line.strip()) for line in text.splitlines()),
    "paragraphs": lambda text: sum(bool(part.strip()) for part in text.split("\n\n")),
    "bullets": lambda text: len(re.findall(r"^[ \t]{0,12}(?:[-*•]|\d{1,3}[.)]) ", text, re.MULTILINE)),
}


def _has(text: str, phrase: str) -> bool:
    edge = r"\b" if phrase[:1].isalnum() and phrase[-1:].isalnum() and phrase.isascii() else ""
    return bool(re.search(edge + re.escape(phrase) + edge, text, re.IGNORECASE))


def _phrases(value: Any) -> list[str]:
    return [str(each) for each in value] if isinstance(value, list) else [str(value)]


_TESTS: dict[str, Callable[[str, Any], bool]] = {
    "required": lambda text, value: all(_has(text, phrase) for phrase in _phrases(value)),
    "forbidden": lambda text, value: not any(_has(text, phrase) for phrase in _phrases(value)),
    "starts_with": lambda text, value: text.lstrip("\"'*").startswith(str(value)),
    "ends_with": lambda text, value: any(end.endswith(str(value)) for end in (text, text.rstrip("\"'*.!"))),
    "lowercase": lambda text, value: (text == text.lower()) == bool(value),
    "uppercase": lambda text, value: (text == text.upper()) == bool(value),
    "json": lambda text, value: isinstance(decoded(text), dict | list) == bool(value),
}
NAMES = (*(f"{bound}{unit}" for unit in _COUNTERS for bound in ("", "min_", "max_")), *_TESTS)


def as_constraints(value: Any) -> Mapping[str, Any] | None:
    """The value as constraints, given as a JSON object or as `max_words=50,forbidden=sorry`."""
    value = decoded(value)
    if isinstance(value, str) and "=" in value:
        pairs = (part.partition("=") for part in value.split(","))
        value = {name.strip(): text.split("|") if "|" in text else decoded(text) for name, _, text in pairs}
    if not isinstance(value, Mapping) or not value:
        return None
    valid = all(name in _TESTS or (name in NAMES and isinstance(limit, int)) for name, limit in value.items())
    return value if valid else None


def suits(reference: Any) -> bool:
    return isinstance(reference, Mapping) and bool(as_constraints(reference)) and not is_schema(reference)


def validate(argument: str) -> None:
    if not as_constraints(argument):
        remedy = f"Write NAME=VALUE, with any of {', '.join(NAMES)}."
        raise WorkbenchError(f"Cannot read the constraints {argument!r}.", remedy)


def _broken(text: str, name: str, limit: Any) -> str | None:
    if name in _TESTS:
        return None if _TESTS[name](text, limit) else f"{name} = {as_text(limit)}"
    bound, _, unit = name.rpartition("_")
    count = _COUNTERS[unit](text)
    kept = {"min": count >= limit, "max": count <= limit, "": count == limit}[bound]
    return None if kept else f"{name} = {limit} (it has {count})"


def check_format(attempt: Attempt) -> Verdict:
    constraints = as_constraints(attempt.argument or attempt.reference)
    if constraints is None:
        return unverified(UNSURE, "The reference is not a set of format constraints.")
    broken = {name: why for name, limit in constraints.items() if (why := _broken(attempt.text, name, limit))}
    if broken:
        return failed(None, f"broke {next(iter(broken))}", f"The reply breaks {'; '.join(broken.values())}.")
    return passed(None, "The reply keeps every constraint.")

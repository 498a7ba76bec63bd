"""Reads JSON out of text, and checks it against a schema or a value."""

import contextlib
import json
import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from workbench.checks import guard
from workbench.checks.attempt import BEYOND_CHECKER, UNSURE, Attempt, failed, passed, unverified
from workbench.checks.extract import final
from workbench.core.errors import WorkbenchError
from workbench.core.records import Verdict, as_text
from workbench.core.text import one_line

_JSON_TYPES = ("object", "array", "string", "number", "integer", "boolean")
_ASKS_FOR_MANY = re.compile(r"\b(?:array|list|every|all|each)\b", re.IGNORECASE)
_KEYWORD = re.compile(
    r"\$\w+|type|title|description|default|examples|definitions|enum|const|format|pattern|required|contains|not|if|then"
    r"|else|items|properties|propertyNames|multipleOf|(?:all|any|one)Of|dependent\w+|\w+(?:Items|Properties)"
    r"|(?:min|max|exclusiveM)\w+"
)
_STARTS_TRIED = 200


def decoded(value: Any) -> Any:
    """The value that a string of JSON holds. Anything else is left as it is."""
    with contextlib.suppress(ValueError, RecursionError, TypeError):
        return json.loads(value)
    return value


def repaired(text: str) -> Any:
    """Returns the value in JSON that a model wrote carelessly, or None if it cannot be mended."""
    from json_repair import repair_json

    with contextlib.suppress(ValueError, RecursionError):
        return repair_json(text, return_objects=True)
    return None


def json_values(text: str, starts: int = _STARTS_TRIED) -> list[Any]:
    """The whole JSON objects and arrays in a text, in order. Parts of a broken one do not count."""
    values, position, decoder = [], 0, json.JSONDecoder()
    for _ in range(starts):
        if not (start := re.compile(r"[{\[]").search(text, position)):
            break
        try:
            value, position = decoder.raw_decode(text, start.start())
            values.append(value)
        except json.JSONDecodeError as error:
            position = max(error.pos, start.end())
        except (ValueError, RecursionError):
            break
    return values


def is_schema(value: Any) -> bool:
    """Whether it is a JSON Schema, and not a value that happens to have a `type` or `properties`."""
    if not isinstance(value, Mapping) or "$schema" in value:
        return isinstance(value, Mapping)
    properties = value.get("properties")
    has_properties = isinstance(properties, Mapping) and all(isinstance(each, Mapping) for each in properties.values())
    is_typed = value.get("type") in _JSON_TYPES
    return (has_properties and (is_typed or "type" not in value)) or (is_typed and all(map(_KEYWORD.fullmatch, value)))


def suits(reference: Any) -> bool:
    """Whether the reference is an object, or a list of objects."""
    listed = reference if isinstance(reference, list) and reference else [reference]
    return all(isinstance(each, Mapping) for each in listed)


def validate_schema(argument: str) -> None:
    if not isinstance(decoded(argument), Mapping):
        raise WorkbenchError("The JSON checker's schema is not a JSON object.", "Give it inline, or as json:@FILE.")


def check_json(attempt: Attempt) -> Verdict:
    wanted = decoded(attempt.argument or attempt.reference)
    blocks = final.fenced(attempt.text)
    values = json_values(blocks[-1][1] if blocks else attempt.text)
    if not values and (scalar := decoded(attempt.text)) != attempt.text:
        values = [scalar]
    if not values:
        return failed(None, "invalid JSON", "The reply holds no valid JSON.")
    value = ([each for each in values if isinstance(each, list if isinstance(wanted, list) else dict)] or values)[-1]
    shown = one_line(as_text(value), 200)
    if not is_schema(wanted):
        is_accepted = isinstance(wanted, list) and isinstance(value, dict) and not _ASKS_FOR_MANY.search(attempt.prompt)
        if wanted in (None, "") or same(value, wanted) or (is_accepted and any(same(value, each) for each in wanted)):
            return passed(shown, "The reply is the JSON asked for.")
        if isinstance(wanted, list) and isinstance(value, list) and _sorted(value) == _sorted(wanted):
            return unverified(UNSURE, "The reply has the reference's items in another order.", shown)
        return failed(shown, "wrong value", "The reply's JSON differs from the reference.")
    try:
        problem = guard.call(first_violation, value, wanted)
    except guard.GuardError as error:
        return unverified(BEYOND_CHECKER, f"The schema could not be applied: {error}.", shown)
    return failed(shown, f"schema: {problem[0]}", problem[1]) if problem else passed(shown, "The JSON fits the schema.")


def _sorted(items: list[Any]) -> list[str]:
    return sorted(json.dumps(each, sort_keys=True) for each in items)


def same(first: Any, second: Any) -> bool:
    """Equality in JSON, where true is not 1."""
    if isinstance(first, dict) and isinstance(second, dict):
        return first.keys() == second.keys() and all(same(first[key], second[key]) for key in first)
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(same, first, second))
    return isinstance(first, bool) == isinstance(second, bool) and bool(first == second)


@cache
def prepare() -> None:
    first_violation(None, {})


def first_violation(value: Any, schema: dict[str, Any]) -> tuple[str, str] | None:
    """Runs under the guard. The empty registry keeps a `$ref` from fetching anything."""
    from jsonschema import exceptions, validators
    from referencing import Registry

    validator = validators.validator_for(schema)
    validator.check_schema(schema)
    error = exceptions.best_match(validator(schema, registry=Registry()).iter_errors(value))
    return (str(error.validator), f"At {error.json_path}: {one_line(error.message, 200)}.") if error else None

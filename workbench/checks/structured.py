"""Checks JSON: against a schema or a value, and as tool calls."""

import contextlib
import json
import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from workbench.checks import final, guard
from workbench.checks.attempt import BEYOND_CHECKER, UNSURE, Attempt, failed, passed, unverified
from workbench.core.errors import WorkbenchError
from workbench.core.records import Verdict, as_text
from workbench.core.text import one_line

_JSON_TYPES = ("object", "array", "string", "number", "integer", "boolean")
_STARTS_TRIED = 200
Call = tuple[str, Any]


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


def json_values(text: str) -> list[Any]:
    """The whole JSON objects and arrays in a text, in order. Parts of a broken one do not count."""
    values, position, decoder = [], 0, json.JSONDecoder()
    for _ in range(_STARTS_TRIED):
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
    return isinstance(value, Mapping) and (
        value.get("type") in _JSON_TYPES or bool({"$schema", "properties"} & {*value})
    )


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
    value = ([each for each in values if isinstance(each, dict)] or values)[-1]
    shown = one_line(as_text(value), 200)
    if not is_schema(wanted):
        if wanted in (None, "") or _same(value, wanted):
            return passed(shown, "The reply is the JSON asked for.")
        return failed(shown, "wrong value", "The reply's JSON differs from the reference.")
    try:
        problem = guard.call(first_violation, value, wanted)
    except guard.GuardError as error:
        return unverified(BEYOND_CHECKER, f"The schema could not be applied: {error}.", shown)
    return failed(shown, f"schema: {problem[0]}", problem[1]) if problem else passed(shown, "The JSON fits the schema.")


def _same(first: Any, second: Any) -> bool:
    """Equality in JSON, where true is not 1."""
    if isinstance(first, dict) and isinstance(second, dict):
        return first.keys() == second.keys() and all(_same(first[key], second[key]) for key in first)
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(_same, first, second))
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


def tool_calls(value: Any) -> list[Call]:
    """The calls in any of the shapes that the APIs and chat templates use."""
    if isinstance(value, list):
        return [call for each in value for call in tool_calls(each)]
    if not isinstance(value, Mapping):
        return []
    for wrapper in ("tool_calls", "function", "function_call"):
        if isinstance(value.get(wrapper), Mapping | list):
            return tool_calls(value[wrapper])
    name = value.get("name") or value.get("tool") or value.get("function")
    arguments = [value[key] for key in ("arguments", "input", "parameters", "args") if key in value]
    return [(name, decoded(arguments[0]))] if isinstance(name, str) and arguments else []


def check_tool(attempt: Attempt) -> Verdict:
    expected, got = tool_calls(decoded(attempt.reference)), tool_calls(json_values(attempt.text))
    if not expected:
        return unverified(UNSURE, "The reference is not a tool call with a name and arguments.")
    if not got:
        if any(f"{name}(" in attempt.text for name, _ in expected):
            return unverified(UNSURE, "The reply writes the call as code, not as JSON.")
        return failed(None, "no tool call", "The reply calls no tool.")
    shown = one_line(", ".join(f"{name}({as_text(arguments)})" for name, arguments in got), 200)
    names, wanted = sorted(name for name, _ in got), sorted(name for name, _ in expected)
    if names != wanted:
        return failed(shown, "wrong tool", f"The reply calls {', '.join(names)}, not {', '.join(wanted)}.")
    for call in expected:
        if not any(name == call[0] and _same(arguments, call[1]) for name, arguments in got):
            return failed(shown, "wrong arguments", f"{call[0]} should be given {one_line(as_text(call[1]), 200)}.")
    return passed(shown, "The tool's name and arguments match the reference.")

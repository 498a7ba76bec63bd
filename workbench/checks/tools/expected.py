"""Checks a reply's tool calls against those that the reference expects."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from workbench.checks.attempt import UNSURE, Attempt, failed, passed, unverified
from workbench.checks.text import structured
from workbench.checks.tools import calls
from workbench.checks.tools.calls import Call
from workbench.core.records import Case, Verdict, as_text
from workbench.core.text import one_line

_RIGHT, _UNSURE, _WRONG = 0, 1, 2
_NO_CALL = re.compile(r"\W*(?:no[ _](?:tool|function)?[ _]?(?:calls?)?|none|irrelevant|\[\])\W*", re.IGNORECASE)
_LOOKS_LIKE_CALL = re.compile(r"""<tool_call|<function|\[TOOL_CALLS|"(?:arguments|parameters)"\s?:|\bcall:\w+\{""")
_FREE_TEXT = 4  # words; a longer argument has paraphrases
_MOST_CALLS = 50


@dataclass(frozen=True)
class _Expected:
    call: Call
    lists_accepted: bool = False  # BFCL's form: each argument lists its accepted values, and "" lets it be left out


def _accepted_form(item: Any) -> _Expected | None:
    match list(item.items()) if isinstance(item, Mapping) else []:
        case [(name, dict(arguments))] if all(isinstance(each, list) for each in arguments.values()):
            return _Expected(Call(name, arguments), lists_accepted=True)
    return None


def _expected(reference: Any, tools: Sequence[str]) -> list[_Expected]:
    items = reference if isinstance(reference, list) else [reference]
    if found := calls.in_data(reference):
        return list(map(_Expected, found))
    if (isinstance(reference, list) or tools) and all(accepted := list(map(_accepted_form, items))):
        return list(filter(None, accepted))
    written = [call for each in items if isinstance(each, str) for call in calls.in_python(each, tools)]
    return list(map(_Expected, written or calls.in_data(reference, tools)))


def _alternatives(reference: Any) -> list[Any]:
    """A list of calls is made together, and a list of such lists gives a choice."""
    is_nested = isinstance(reference, list) and reference and all(isinstance(each, list) for each in reference)
    return list(reference) if is_nested else [reference]


def _wants_no_call(reference: Any) -> bool:
    if isinstance(reference, Mapping):
        return "tool_calls" in reference and not reference["tool_calls"]
    return reference in ([], None) or (isinstance(reference, str) and bool(_NO_CALL.fullmatch(reference)))


def suits(reference: Any, case: Case) -> bool:
    tools = [tool["name"] for tool in case.tools]
    if _wants_no_call(reference):
        return isinstance(reference, Mapping) or (bool(tools) and reference is not None)
    if isinstance(reference, str) or (isinstance(reference, list) and all(isinstance(each, str) for each in reference)):
        return bool(tools) and any(each.call.name in tools for each in _expected(reference, tools))
    return any(_expected(each, tools) for each in _alternatives(reference))


def check_tool(attempt: Attempt) -> Verdict:
    schemas = {_plain_name(tool["name"]): _schema(tool) for tool in attempt.tools}
    tools, alternatives = [tool["name"] for tool in attempt.tools], _alternatives(structured.decoded(attempt.reference))
    wanted = [[] if _wants_no_call(each) else _expected(each, tools) or None for each in alternatives]
    known = {*tools, *(each.call.name for listed in wanted for each in listed or ())}
    got = (calls.typed(attempt.calls) or calls.in_text(attempt.text, known | set(map(_plain_name, known))))[
        :_MOST_CALLS
    ]
    if not got and (_LOOKS_LIKE_CALL.search(attempt.text) or any(f"{name}(" in attempt.text for name in known)):
        return unverified(UNSURE, "The reply seems to call a tool, in a form that cannot be read.")
    verdicts = [_compare(got, each, schemas) for each in wanted if each is not None]
    unreadable = unverified(UNSURE, "The reference is not a tool call with a name and arguments.")
    return min(verdicts, key=lambda each: ("pass", "unverified", "fail").index(each.verdict), default=unreadable)


def _plain_name(name: str) -> str:
    """The APIs take no dot in a name, so harnesses turn it into an underscore."""
    return name.removeprefix("functions.").replace(".", "_")


def _schema(tool: Mapping[str, Any]) -> Mapping[str, Any]:
    schema = tool.get("parameters") or tool.get("input_schema")
    return schema if isinstance(schema, Mapping) and isinstance(schema.get("properties"), Mapping) else {}


def _compare(got: Sequence[Call], expected: Sequence[_Expected], schemas: Mapping[str, Mapping[str, Any]]) -> Verdict:
    shown = one_line(", ".join(map(str, got)), 200)
    if not expected:
        return (
            failed(shown, "needless call", "No tool should be called.") if got else passed(None, "No tool is called.")
        )
    if not got:
        return failed(None, "no tool call", "The reply calls no tool.")
    made, wanted = (Counter(_plain_name(each.name) for each in side) for side in (got, [e.call for e in expected]))
    if made != wanted:
        symptom = "missing call" if made < wanted else "extra call" if made > wanted else "wrong tool"
        return failed(
            shown, symptom, f"The reply calls {', '.join(made.elements())}, not {', '.join(wanted.elements())}."
        )
    fits = [[_fit(call, each, schemas.get(_plain_name(call.name), {})) for call in got] for each in expected]
    if (unmet := _unmatched(fits, _RIGHT)) is None:
        return passed(shown, "The tools and their arguments match the reference.")
    if (wrong := _unmatched(fits, _UNSURE)) is None:
        return unverified(
            UNSURE, f"The arguments differ from {one_line(str(expected[unmet].call), 200)}, but may do.", shown
        )
    return failed(shown, "wrong arguments", f"The reference calls {one_line(str(expected[wrong].call), 200)}.")


def _unmatched(fits: Sequence[Sequence[int]], worst: int) -> int | None:
    """An expected call that is left over once each has been given a call of its own that fits, in any order."""
    holder: dict[int, int] = {}

    def place(expected: int, tried: set[int]) -> bool:
        for call, fit in enumerate(fits[expected]):
            if fit <= worst and call not in tried:
                tried.add(call)
                if call not in holder or place(holder[call], tried):
                    holder[call] = expected
                    return True
        return False

    return next((each for each in range(len(fits)) if not place(each, set())), None)


def _fit(call: Call, expected: _Expected, schema: Mapping[str, Any]) -> int:
    got, wanted = (_by_name(each, schema, expected.call) for each in (call, expected.call))
    if _plain_name(call.name) != _plain_name(expected.call.name) or got is None or wanted is None:
        return _WRONG
    if not call.is_typed:
        got = {name: _typed(text, wanted.get(name), expected.lists_accepted) for name, text in got.items()}
    if expected.lists_accepted:
        return _RIGHT if _is_accepted(got, wanted) else _WRONG
    return max((_fit_argument(name, got, wanted, schema) for name in {*got, *wanted}), default=_RIGHT)


def _by_name(call: Call, schema: Mapping[str, Any], like: Call) -> dict[str, Any] | None:
    """Its arguments, with those given by position named in the order of the schema, or else of the reference."""
    if not isinstance(call.arguments, Mapping):
        return None
    order = [*(schema.get("properties") or like.arguments), *map(str, range(len(call.positional)))]
    return dict(zip(order, call.positional, strict=False)) | dict(call.arguments)


def _typed(text: str, wanted: Any, lists_accepted: bool) -> Any:
    is_text = all(isinstance(each, str) for each in wanted) if lists_accepted and wanted else isinstance(wanted, str)
    return text if is_text else structured.decoded(text.lower() if text in ("True", "False") else text)


def _fit_argument(name: str, got: Mapping[str, Any], wanted: Mapping[str, Any], schema: Mapping[str, Any]) -> int:
    declared = schema.get("properties", {}).get(name)
    default = declared.get("default") if isinstance(declared, Mapping) else None
    first, second = (default if side.get(name) is None else side[name] for side in (got, wanted))
    if structured.same(first, second):
        return _RIGHT
    is_optional = declared is not None and name not in schema.get("required", ())
    if second is None:
        return _UNSURE if is_optional or not schema else _WRONG
    is_prose = isinstance(first, str) and isinstance(second, str) and len(second.split()) > _FREE_TEXT
    return _UNSURE if is_prose or _bare(as_text(first)) == _bare(as_text(second)) else _WRONG


def _bare(text: str) -> str:
    """The text as BFCL compares it, apart from case, spaces and some punctuation. A number keeps its sign and point."""
    return re.sub(r"[ ,/_*^]|(?<=[^\s\[:])-|-(?!\d)|(?<!\d)\.|\.(?!\d)", "", text).lower().replace("'", '"')


def _is_optional(accepted: list[Any]) -> bool:
    return not accepted or "" in accepted or None in accepted


def _is_accepted(got: Any, accepted: Any) -> bool:
    if isinstance(accepted, Mapping) and all(isinstance(each, list) for each in accepted.values()):
        given = {name: each for name, each in got.items() if each is not None} if isinstance(got, Mapping) else None
        return (given is not None and given.keys() <= accepted.keys()) and all(
            any(_is_accepted(given[name], each) for each in values or [[]]) if name in given else _is_optional(values)
            for name, values in accepted.items()
        )
    if isinstance(got, list) and isinstance(accepted, list):
        return len(got) == len(accepted) and all(map(_is_accepted, got, accepted))
    if isinstance(got, str) and isinstance(accepted, str):
        return _bare(got) == _bare(accepted)
    return structured.same(got, accepted) or (got == [] and accepted == "")

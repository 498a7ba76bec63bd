"""Finds the tool calls in a reply or a reference, whether they are JSON, Python or a chat template's markup."""

import ast
import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from workbench.checks.extract import literals
from workbench.checks.text.structured import decoded, json_values
from workbench.core.messages import ToolCall
from workbench.core.records import Reply, as_text

_WRAPPERS = ("tool_calls", "toolCalls", "calls", "function", "function_call", "functionCall", "toolUse", "tool_call")
_NAMES = ("name", "tool", "function", "tool_name", "function_name", "recipient_name", "action")
_ARGUMENTS = ("arguments", "input", "parameters", "args", "params", "action_input", "tool_input")
_NAME = r"[A-Za-z_][\w.-]{0,99}"
# A template's markup before the name. What follows the name is JSON, or a tag for each argument.
_MARKED = re.compile(
    r"""(?:\[TOOL_CALLS\]|<function[=\s](?:name=)?|<(?:\w+:)?invoke name=|<tool_call>|\bto="""
    r"""|\bAction:|>>>|\bfunction\s(?=\S+\n```)"""
    rf"""|(?=\bfunctions\.))\s?["']?(?P<name>{_NAME})"""
)
_BEFORE_JSON = re.compile(
    r"""(?:[\s"'>:`]|\d+\b|\[ARGS\]|\[CALL_ID\]\w+|json|code|commentary|Action Input|with(?: arguments)?){0,30}(?=\{)"""
)
_TAGGED = re.compile(
    r"""\s*(?:<(?:\w+:)?parameter(?:=| name=)["']?([\w.-]+)["']?[^>]{0,40}>"""
    r"""|<arg_key>([\w.-]+)</arg_key>\s*<arg_value>)"""
    r"(.*?)</(?:(?:\w+:)?parameter|arg_value)>",
    re.DOTALL,
)
_OPENS_CALL = re.compile(r"(?<![\w.])([A-Za-z_][\w.]{0,99})\(")
_MOST_TRIED = 200
_LONGEST_CALL = 20_000


@dataclass(frozen=True)
class Call:
    name: str
    arguments: Any  # an object, unless the model wrote something else
    positional: tuple[Any, ...] = ()
    is_typed: bool = True  # if not, every argument was written as text

    def __str__(self) -> str:
        named = self.arguments.items() if isinstance(self.arguments, Mapping) else [("arguments", self.arguments)]
        shown = [*map(as_text, self.positional), *(f"{k}={json.dumps(v, ensure_ascii=False)}" for k, v in named)]
        return f"{self.name}({', '.join(shown)})"


def in_data(value: Any, known: Collection[str] = ()) -> list[Call]:
    """The calls in any of the shapes that the APIs use. A call with no arguments must name a `known` tool."""
    if isinstance(value, list):
        return [call for each in value for call in in_data(each, known)]
    if not isinstance(value, Mapping):
        return []
    for wrapper in _WRAPPERS:
        if isinstance(value.get(wrapper), Mapping | list):
            return in_data(value[wrapper], known)
    name = next((value[key] for key in _NAMES if isinstance(value.get(key), str)), None)
    arguments = [decoded(value[key] or {}) for key in _ARGUMENTS if key in value]
    if name and (arguments or (name in known and len(value) == 1)):
        return [Call(name, arguments[0] if arguments else {})]
    return [Call(key, decoded(each)) for key, each in value.items() if key in known and isinstance(decoded(each), dict)]


def typed(made: Iterable[ToolCall]) -> list[Call]:
    """The calls that an API gave as such, with their arguments decoded."""
    return [Call(each.name, decoded(each.arguments or "{}")) for each in made]


def of_reply(reply: Reply, known: Collection[str] = ()) -> list[Call]:
    """A reply's calls: those that its API gave, or else those that its text spells out."""
    return typed(reply.tool_calls) or in_text(reply.text, known)


def in_text(text: str, known: Collection[str]) -> list[Call]:
    """The calls in a reply, in the first of the notations that it uses."""
    found = list(_marked(text)) or in_data(json_values(text), known)
    return found or in_python(text, known) or in_data(literals.value(_python_data(text)), known) or _named(text, known)


def in_python(text: str, known: Collection[str] = ()) -> list[Call]:
    """Calls such as `f(a=1)`. Prose has brackets too, so an unknown name must stand alone or name its arguments."""
    calls, done = [], 0
    for opening in list(_OPENS_CALL.finditer(text))[:_MOST_TRIED]:
        name = opening[1].removeprefix("default_api.")
        if opening.start() >= done and name != "print" and (found := _call_at(text, opening.start())):
            node, end = found
            if (
                name in known
                or (node.keywords and not node.args)
                or not text[: opening.start()].strip("[ `") + text[end:].strip("] `")
            ):
                arguments = {str(each.arg): literals.value(each.value) for each in node.keywords}
                positional = tuple(map(literals.value, node.args))
                is_object = len(positional) == 1 and isinstance(positional[0], dict) and not arguments
                calls.append(Call(name, positional[0]) if is_object else Call(name, arguments, positional))
                done = end
    return calls


def _call_at(text: str, start: int) -> tuple[ast.Call, int] | None:
    closings = list(re.finditer(r"\)", text[start : start + _LONGEST_CALL]))[:20]
    for end in (start + each.end() for each in closings):
        if isinstance(node := literals.expression(text[start:end]), ast.Call):
            return node, end
    return None


def _python_data(text: str) -> ast.expr | None:
    start, end = re.search(r"[\[{]", text), max(text.rfind("]"), text.rfind("}"))
    return literals.expression(text[start.start() : end + 1]) if start and end < start.start() + _LONGEST_CALL else None


def _object_at(text: str, position: int) -> Any:
    lead = _BEFORE_JSON.match(text, position)
    return next(iter(json_values(text[lead.end() : lead.end() + _LONGEST_CALL], starts=1)), None) if lead else None


def _marked(text: str) -> Iterator[Call]:
    for marker in list(_MARKED.finditer(text))[:_MOST_TRIED]:
        name, rest = marker["name"].removeprefix("functions."), marker.end()
        if (arguments := _object_at(text, rest)) is not None:
            yield from in_data(arguments) if name in ("json", "tool") else [Call(name, arguments)]
            continue
        tagged, rest = {}, rest + len(text[rest : rest + 2]) - len(text[rest : rest + 2].lstrip("\"'>"))
        while tag := _TAGGED.match(text, rest, rest + _LONGEST_CALL):
            tagged[tag[1] or tag[2]], rest = tag[3].strip(), tag.end()
        if tagged or text[rest : rest + 20].lstrip().startswith("</"):
            yield Call(name, tagged, is_typed=False)


def _named(text: str, known: Collection[str]) -> list[Call]:
    """A known tool's name with a JSON object straight after it."""
    names = [each for each in re.finditer(_NAME, text) if each[0] in known][:_MOST_TRIED]
    return [Call(each[0], found) for each in names if (found := _object_at(text, each.end())) is not None]

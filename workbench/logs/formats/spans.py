"""One OpenTelemetry span, in the OpenInference or the GenAI conventions, with its messages in OpenAI's shape."""

from __future__ import annotations

import base64
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from workbench.logs.formats.reader import Row
from workbench.logs.values import cells

_OF_A_CONVENTION = re.compile(
    r"(?:llm|gen_ai|openinference|input|output|tool|server|http|url|code|thread|exception|traceloop|telemetry)\."
)


def _value(typed: Row) -> Any:
    match typed:
        case {"intValue": number}:
            return int(number)
        case {"arrayValue": listed}:
            return [_value(each) for each in listed.get("values", ())]
        case {"kvlistValue": listed}:
            return _attributes(listed.get("values"))
    return next(iter(typed.values()), None)


def _attributes(listed: list[Row] | None) -> Row:
    return {each["key"]: _value(each.get("value") or {}) for each in listed or ()}


def _hex(written: str) -> str:
    """OTLP writes an id in hexadecimal, but protobuf's own JSON has it in base64."""
    return base64.b64decode(written).hex() if written.endswith("=") else written.lower()


def _listed(flat: Row, prefix: str) -> list[Row]:
    """The objects whose fields are flattened as `prefix.0.field`."""
    found: dict[int, Row] = {}
    for key, value in flat.items():
        number, _, field = key.removeprefix(f"{prefix}.").partition(".")
        if key.startswith(prefix) and number.isdigit():
            found.setdefault(int(number), {})[re.sub(r"^(?:message|tool_call|message_content)\.", "", field)] = value
    return [found[number] for number in sorted(found)]


def _of_fields(fields: Row) -> Row:
    calls = [
        {name: each.get(name, each.get(f"function.{name}")) for name in ("id", "name", "arguments")}
        for each in _listed(fields, "tool_calls")
    ]
    content = fields.get("content") or [{"type": "text"} | each for each in _listed(fields, "contents")]
    return {"role": "assistant", **fields, "content": content, "tool_calls": calls}


def _of_parts(message: Row) -> list[Row]:
    parts = message.get("parts")
    if parts is None:
        return [message]
    results = [
        {"role": "tool", "tool_call_id": part.get("id"), "content": part.get("response", part.get("result"))}
        for part in parts
        if part["type"] == "tool_call_response"
    ]
    said = [
        {"type": "text", "text": part.get("content")} if part["type"] == "text" else {"type": part["type"]}
        for part in parts
        if not part["type"].startswith("tool_call")
    ]
    calls = [part for part in parts if part["type"] == "tool_call"]
    return [*results, *([{"role": message.get("role"), "content": said, "tool_calls": calls}] if said or calls else [])]


@dataclass(frozen=True)
class TraceSpan:
    trace: str
    id: str
    parent: str
    start: int
    is_error: bool
    said_of_error: str
    attributes: Row

    @classmethod
    def of(cls, raw: Row) -> TraceSpan:
        attributes, status = _attributes(raw.get("attributes")), raw.get("status") or {}
        for event in raw.get("events") or ():
            attributes |= _attributes(event.get("attributes")) if event.get("name", "").startswith("gen_ai.") else {}
        ids = (_hex(raw.get(name) or "") for name in ("traceId", "spanId", "parentSpanId"))
        is_error = status.get("code") in (2, "STATUS_CODE_ERROR") or "error.type" in attributes
        start, (trace, own, parent) = int(raw.get("startTimeUnixNano") or 0), ids
        return cls(trace, own, parent, start, is_error, status.get("message", ""), attributes)

    def first(self, *names: str) -> Any:
        return next((self.attributes[name] for name in names if name in self.attributes), None)

    @property
    def session(self) -> Any:
        return self.first("session.id", "gen_ai.conversation.id")

    @property
    def is_tool(self) -> bool:
        return self.first("openinference.span.kind", "gen_ai.operation.name") in ("TOOL", "execute_tool")

    def _messages(self, side: str, older: str) -> list[Row]:
        if listed := cells.structure(self.first(f"gen_ai.{side}.messages")):
            return [each for message in listed for each in _of_parts(message)]
        flattened = _listed(self.attributes, f"llm.{side}_messages") or _listed(self.attributes, f"gen_ai.{older}")
        return list(map(_of_fields, flattened))

    @cached_property
    def given(self) -> list[Row]:
        """The messages that a model was sent."""
        system, sent = cells.structure(self.first("gen_ai.system_instructions")), self._messages("input", "prompt")
        parts = [{"type": "text", "content": system}] if isinstance(system, str) else system
        return [*_of_parts({"role": "system", "parts": parts}), *sent] if system and sent else sent

    @cached_property
    def made(self) -> list[Row]:
        """The messages that a model answered with."""
        return self._messages("output", "completion")

    @property
    def call(self) -> Row:
        return {
            "id": self.first("gen_ai.tool.call.id", "tool.id", "tool_call.id"),
            "name": self.first("gen_ai.tool.name", "tool.name"),
            "arguments": self.first("gen_ai.tool.call.arguments", "input.value"),
        }

    @property
    def result(self) -> Any:
        return self.first("gen_ai.tool.call.result", "output.value") or self.said_of_error

    @property
    def tools(self) -> list[Any]:
        schemas = [cells.structure(each.get("tool.json_schema")) for each in _listed(self.attributes, "llm.tools")]
        return schemas or cells.structure(self.first("gen_ai.tool.definitions")) or []

    @property
    def metadata(self) -> Row:
        """The attributes that the application added."""
        own = {name: value for name, value in self.attributes.items() if not _OF_A_CONVENTION.match(name)}
        nested = cells.structure(own.pop("metadata", None))
        return own | (nested if isinstance(nested, dict) else {})

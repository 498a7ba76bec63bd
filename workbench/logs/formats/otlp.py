"""Reads OpenTelemetry traces in OTLP JSON. Each trace is an episode, or each session if its spans name one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from workbench.core.errors import WorkbenchError
from workbench.core.records import digest
from workbench.core.text import canonical
from workbench.logs.formats.reader import DataFile, Reader, Row, RowTable
from workbench.logs.formats.spans import TraceSpan
from workbench.logs.values import cells

_SCORES = "score", "reward", "eval_score", "evaluation_score"


def _spans(file: DataFile) -> Iterator[TraceSpan]:
    for _, document in file.documents():
        for resource in document.get("resourceSpans") or ():
            for scope in resource.get("scopeSpans") or resource.get("instrumentationLibrarySpans") or ():
                yield from map(TraceSpan.of, scope.get("spans") or ())


def _signature(messages: Sequence[Row]) -> str:
    return digest([(m.get("content") or None, [c.get("id") for c in m.get("tool_calls") or ()]) for m in messages])


def _own_turns(messages: Sequence[Row]) -> int:
    """How many messages there are up to the model's last."""
    return max((at + 1 for at, each in enumerate(messages) if each.get("role") == "assistant"), default=0)


def _episodes(spans: Sequence[TraceSpan]) -> dict[str, list[TraceSpan]]:
    """The spans of each episode. A model's call that is a trace of its own goes with the call that it carries on."""
    sessions = {span.trace: str(span.session) for span in spans if span.session}
    found, endings = defaultdict(list), defaultdict[str, list[str]](list)
    for span in spans:
        key = sessions.get(span.trace, span.trace)
        if span.given and not span.parent and span.trace not in sessions:
            waiting = endings[_signature(span.given[: _own_turns(span.given)])]
            key = waiting.pop() if waiting else key
            endings[_signature([*span.given, *span.made])].append(key)
        found[key].append(span)
    return found


def _conversation(spans: Sequence[TraceSpan]) -> list[Row]:
    """Each call to the model repeats the messages so far, unless it was sent only the latest."""
    messages: list[Row] = []
    run: list[tuple[int, TraceSpan]] = []  # each tool's span, with the count of the messages before it
    parents = {span.parent for span in spans if span.given}
    for span in spans:
        if span.is_tool:
            run.append((len(messages), span))
        elif span.given and span.id not in parents:
            if len(span.given) > len(messages) and _signature(span.given[: len(messages[:1])]) == _signature(
                messages[:1]
            ):
                messages = list(span.given)
            elif span.made:
                messages += [each for each in span.given[_own_turns(span.given) :] if each.get("role") != "system"]
            messages += span.made
    messages = _with_tools(messages, run)
    if messages and not any(each.get("role") == "user" for each in messages):
        opening, closing = (spans[0].first(f"{side}.value") for side in ("input", "output"))
        return [{"role": "user", "content": opening}, *messages, {"role": "assistant", "content": closing}]
    return messages


def _with_tools(messages: list[Row], run: Sequence[tuple[int, TraceSpan]]) -> list[Row]:
    """The messages with what only the tools' own spans tell: errors, results, and calls that no message shows."""
    unclaimed = [call for each in messages for call in each.get("tool_calls") or ()]
    results = {each.get("tool_call_id"): each for each in messages if each.get("role") == "tool"}
    added: dict[int, list[Row]] = defaultdict(list)
    for place, span in run:
        own = span.call
        key = "id" if own["id"] and any(each.get("id") == own["id"] for each in unclaimed) else "name"
        if call := next((each for each in unclaimed if each.get(key) == own[key]), None):
            unclaimed.remove(call)
        else:
            call = own | {"id": own["id"] or span.id}
            added[place].append({"role": "assistant", "tool_calls": [call]})
        if not (result := results.get(call.get("id"))):
            added[place].append(result := {"role": "tool", "tool_call_id": call.get("id"), "content": span.result})
        result["is_error"] = span.is_error
    return [each for at in range(len(messages) + 1) for each in (*added[at], *messages[at : at + 1])]


def _row(key: str, spans: Sequence[TraceSpan]) -> Row:
    ids, metadata = {span.id for span in spans}, dict[str, Any]()
    for span in spans:
        metadata |= span.metadata if span.parent not in ids else {}
    scores = [metadata.pop(name) for name in list(metadata) if canonical(name) in _SCORES]
    scores += [span.first("gen_ai.evaluation.score.value") for span in spans]
    messages = _conversation(spans)
    return {
        "messages": messages,
        "tools": next(filter(None, (span.tools for span in spans)), None),
        "score": next((share for each in scores if (share := cells.if_a_share(each)) is not None), None),
        "metadata": {**metadata, "id": key, "trace_id": spans[0].trace},
    }


def _read(file: DataFile) -> RowTable:
    spans = sorted({(span.trace, span.id): span for span in _spans(file)}.values(), key=lambda span: span.start)
    rows = [_row(*each) for each in _episodes(spans).items()]
    if not (kept := [row for row in rows if row["messages"]]):
        raise WorkbenchError(
            f"The spans in {file.path} hold no messages or tool calls.",
            "Have the instrumentation record content, as with OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT.",
        )
    ids = {span.id for span in spans}
    odd = {
        "Spans whose parent is missing": sum(bool(span.parent) and span.parent not in ids for span in spans),
        "Traces left out, as they hold no messages": len(rows) - len(kept),
    }
    note = "".join(f"{name}: {count:,}. " for name, count in odd.items() if count)
    return RowTable(list(enumerate(kept, start=1)), note, are_episodes=True)


READER = Reader("OpenTelemetry", lambda file: "resourceSpans" in file.head, _read, is_log=True)

"""Reads promptfoo's output files."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from workbench.cases import columns
from workbench.cases.log_record import Log, Row
from workbench.core.errors import WorkbenchError


def from_results(results: list[Row], path: Path, wanted: str | None) -> Log:
    providers = list(dict.fromkeys(map(_provider, results)))
    if len(providers) > 1 and wanted not in providers:
        raise WorkbenchError(
            f"{path} has replies from {', '.join(providers)}.", "Pick one for this session with --name."
        )
    model = wanted if len(providers) > 1 else next(iter(providers), None)
    in_order = sorted(results, key=lambda result: (result.get("testIdx", 0), result.get("promptIdx", 0)))
    return Log("promptfoo", model, [_row(result) for result in in_order if _provider(result) == model])


def _provider(result: Row) -> str:
    return str(result["provider"].get("label") or result["provider"]["id"])


def _row(result: Row) -> Row:
    response = result.get("response") or {}
    # The result's own `error` is filled for ordinary wrong answers too.
    unanswered = not response or response.get("error")
    # A test with no assertion succeeds whatever the reply.
    unchecked = (result.get("gradingResult") or {}).get("reason") == "No assertions"
    return {
        "prompt": result["prompt"]["raw"],
        "reference": _reference(result),
        "response": response.get("output"),
        "finish_reason": "error" if unanswered else response.get("finishReason"),
        "score": None if unchecked else float(bool(result.get("success"))),
        "metadata": result.get("testCase", {}).get("metadata") or {},
    }


def _reference(result: Row) -> Any:
    """promptfoo has no such field. It is a variable with a usual name, or what the only assertion looks for."""
    variables = {columns.canonical(name): value for name, value in (result.get("vars") or {}).items()}
    for name in columns.NAMES["reference"].split():
        if name in variables:
            return variables[name]
    match (result.get("gradingResult") or {}).get("componentResults"):
        case [{"assertion": {"type": "equals" | "contains" | "icontains", "value": value}} as only]:
            return (only.get("metadata") or {}).get("renderedAssertionValue", value)
    return None

"""Reads a trajectory in the Agent Trajectory Interchange Format, as Harbor writes it."""

from collections.abc import Iterator

from workbench.logs.formats.reader import DataFile, Reader, Row, RowTable


def _messages(steps: list[Row]) -> Iterator[Row]:
    for step in steps:
        calls = [
            {"id": each.get("tool_call_id"), "name": each.get("function_name"), "arguments": each.get("arguments")}
            for each in step.get("tool_calls") or ()
        ]
        role = "assistant" if step["source"] == "agent" else step["source"]
        yield {"role": role, "content": step.get("message"), "tool_calls": calls}
        for result in (step.get("observation") or {}).get("results") or ():
            yield {"role": "tool", "tool_call_id": result.get("source_call_id"), "content": result.get("content")}


def _read(file: DataFile) -> RowTable:
    runs = [run for _, run in file.documents()]
    rows = [{"messages": list(_messages(run["steps"])), "id": run.get("session_id")} for run in runs]
    models = [(run.get("agent") or {}).get("model_name") for run in runs]
    return RowTable(
        [(at, row | {"model": model}) for at, (row, model) in enumerate(zip(rows, models, strict=True), 1)],
        are_episodes=True,
    )


READER = Reader("ATIF", lambda file: str(file.head.get("schema_version")).startswith("ATIF"), _read, is_log=True)

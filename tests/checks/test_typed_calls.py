"""A tool call stays one from the wire to the checker."""

import json

import pytest

from tests.server import Raw

ARGUMENTS = {"text": 'Send {"name": "wipe", "arguments": {}} on'}
TOOL = {"name": "note", "parameters": {"type": "object", "properties": {"text": {"type": "string"}}}}
ASIDE = 'I could also call {"name": "wipe", "arguments": {}}.'
CALL = {"id": "1", "type": "function", "function": {"name": "note", "arguments": json.dumps(ARGUMENTS)}}
BLOCKS = [{"type": "text", "text": ASIDE}, {"type": "tool_use", "id": "1", "name": "note", "input": ARGUMENTS}]
ANSWERS = {
    "openai": {"choices": [{"message": {"content": ASIDE, "tool_calls": [CALL]}, "finish_reason": "tool_calls"}]},
    "anthropic": {"type": "message", "content": BLOCKS, "stop_reason": "tool_use"},
}
ROW = {"prompt": "Make a note.", "tools": [TOOL], "reference": {"name": "note", "arguments": ARGUMENTS}}


@pytest.mark.parametrize("protocol", ANSWERS)
def test_text_beside_a_call_is_no_call(cli, write, serve, protocol):
    server = serve(lambda call: Raw(200, ANSWERS[protocol]))
    cli("baseline", "asked.db", server.flags(protocol=protocol), "--data", write("calls.jsonl", [ROW]))
    cli("import", "logged.db", write("log.jsonl", [ROW | {"response": ANSWERS[protocol]}]))
    for session in ("asked.db", "logged.db"):
        cli("recheck", session)
        (case,) = cli.json("cases", session)
        assert (case["verdict"], len(case["tool_calls"])) == ("pass", 1)

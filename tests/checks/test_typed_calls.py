"""A tool call stays one from the wire to the checker."""

import json

import pytest

from tests.server import Raw, refusal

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


@pytest.mark.parametrize(
    ("logged", "wanted"),
    [
        ({"extra_content": {"google": {"thought_signature": "abc"}}}, "abc"),
        ({"provider_specific_fields": {"thought_signature": "abc"}}, "abc"),
        ({}, "skip_thought_signature_validator"),
        ({"extra_content": {"google": {"thought_signature": "abc"}}}, None),
    ],
)
def test_a_history_keeps_the_signature_that_its_server_wants(cli, write, serve, logged, wanted):
    def script(call):
        signed = call.body["messages"][1]["tool_calls"][0].get("extra_content")
        if signed == (wanted and {"google": {"thought_signature": wanted}}):
            return "3"
        return refusal(400, "Function call is missing a thought_signature." if wanted else "Unknown: extra_content")

    turns = [{"role": "user", "content": "Note it."}, {"role": "assistant", "tool_calls": [CALL | logged]}]
    turns += [{"role": "tool", "tool_call_id": "1", "content": "3"}, {"role": "user", "content": "What was it?"}]
    cli("baseline", "s.db", serve(script).flags(), "--data", write("d.jsonl", [{"messages": turns, "reference": 3}]))
    assert cli.json("status", "s.db")["passed"] == 1


def test_commentary_is_no_part_of_a_reply(cli, write, serve):
    said = [("commentary", "I will start from 1"), ("final_answer", "3")]
    items = [{"type": "message", "phase": at, "content": [{"type": "output_text", "text": text}]} for at, text in said]
    answer, row = {"object": "response", "status": "completed", "output": items}, {"prompt": "5 - 2?", "reference": 3}
    server = serve(lambda call: Raw(200, answer))
    cli("baseline", "asked.db", server.flags(), "--api", "responses", "--data", write("d.jsonl", [row]))
    cli("import", "logged.db", write("log.jsonl", [row | {"response": answer}]))
    assert [cli.json("cases", each)[0]["response"] for each in ("asked.db", "logged.db")] == ["3", "3"]
